/** Certificates in PEM files and kubeconfigs, and the kubelet's own. */
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path/posix';
import type { Citation, TextFile } from '../syntax/text-file.ts';
import { asString } from '../syntax/values.ts';
import { now } from './clock.ts';
import { kubeletKubeconfig, namedFile, type Kubeconfig } from './kubeconfig.ts';
import { clientCaPath, kubeletCertificateFolder } from './kubelet-host.ts';
import { fact, type Node } from './node.ts';

/** What one file or kubeconfig key holds: a certificate with its chain, or several authorities. */
export interface Certificate {
  all: X509Certificate[];
  /** The rest describes the first of them. */
  name?: string;
  groups: string[];
  notBefore: number;
  notAfter: number;
  citation: Citation;
  /** It stands in a kubeconfig, where nothing renews it. */
  embedded: boolean;
}

const KUBEADM_CA = '/etc/kubernetes/pki/ca.crt';

export function readCertificate(node: Node, path: string | undefined): Certificate | undefined {
  const file = path ? node.files.read(path) : undefined;
  return file && parse(file.text, citeFirst(file), false);
}

export function clientCertificate(node: Node, kubeconfig: Kubeconfig | undefined): Certificate | undefined {
  return fromKubeconfig(node, kubeconfig, 'user', 'client-certificate');
}

export const kubeletCertificate = fact((node) => clientCertificate(node, kubeletKubeconfig(node)));

/** Whom the kubelet trusts to have signed the API server's certificate. */
export const kubeletAuthorities = fact((node) =>
  fromKubeconfig(node, kubeletKubeconfig(node), 'cluster', 'certificate-authority'),
);

/** The link that the kubelet moves to each certificate that it renews. */
export function rotatedCertificatePath(node: Node): string {
  return join(kubeletCertificateFolder(node), 'kubelet-client-current.pem');
}

/** The node's copy of the cluster's authority. */
export function clusterAuthorityPath(node: Node): string {
  return clientCaPath(node) ?? KUBEADM_CA;
}

/** False where the evidence states no time. */
export function hasExpired(node: Node, { notAfter }: Certificate): boolean {
  return (now(node) ?? 0) > notAfter;
}

export function isSignedBy({ all }: Certificate, authorities: Certificate): boolean {
  return all.some((one) =>
    authorities.all.some(
      ({ publicKey, fingerprint256 }) => one.fingerprint256 === fingerprint256 || one.verify(publicKey),
    ),
  );
}

/** Its place, with what matters about it in the stead of Base64. */
export function citeCertificate({ citation, name, notBefore, notAfter }: Certificate): Citation {
  return { ...citation, excerpt: `CN=${name ?? ''}, valid from ${dayOf(notBefore)} to ${dayOf(notAfter)}` };
}

export function dayOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(0, 10);
}

function fromKubeconfig(
  node: Node,
  kubeconfig: Kubeconfig | undefined,
  part: 'cluster' | 'user',
  key: string,
): Certificate | undefined {
  if (!kubeconfig?.[part]) return undefined;
  const place = [...kubeconfig[part], `${key}-data`];
  const data = asString(kubeconfig.yaml.get(place));
  if (!data) return readCertificate(node, namedFile(kubeconfig, part, key));
  const { text, ...line } = kubeconfig.yaml.cite(place);
  return parse(Buffer.from(data, 'base64').toString(), { ...line, text: text.slice(0, key.length + 6) }, true);
}

function citeFirst(file: TextFile): Citation {
  return file.find(/BEGIN CERTIFICATE/) ?? file.cite(1);
}

function parse(pem: string, citation: Citation, embedded: boolean): Certificate | undefined {
  try {
    const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
    const all = blocks.map((block) => new X509Certificate(block));
    const [first] = all;
    if (!first) return undefined;
    const field = (key: string): string[] =>
      first.subject.split(/\n| \+ /).flatMap((part) => (part.startsWith(`${key}=`) ? part.slice(key.length + 1) : []));
    const [notBefore, notAfter] = [Date.parse(first.validFrom), Date.parse(first.validTo)];
    return { all, name: field('CN')[0], groups: field('O'), notBefore, notAfter, citation, embedded };
  } catch {
    // A damaged certificate tells nothing about dates or names.
    return undefined;
  }
}
