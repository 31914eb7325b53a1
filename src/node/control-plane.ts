/** The control plane that runs on this node as static pods: its flags, and the certificates that they name. */
import { asArray, asString, type KeyPath } from '../syntax/values.ts';
import { clientCertificate, readCertificate, type Certificate } from './certificates.ts';
import { distribution } from './distribution.ts';
import { readKubeconfig } from './kubeconfig.ts';
import { fact, type Node } from './node.ts';
import { duplicatePods } from './static-pod-copies.ts';
import { CONTROL_PLANE_PODS, staticPods, type StaticPod } from './static-pods.ts';

export interface Argument {
  /** Without the leading dashes. */
  name: string;
  value?: string;
  /** Its item in the manifest. */
  key: KeyPath;
}

export interface ControlPlanePod extends StaticPod {
  name: string;
  flags: Argument[];
  /** From the image's tag. */
  minor?: number;
}

const CERTIFICATE_FLAGS = [
  'tls-cert-file',
  'client-ca-file',
  'etcd-certfile',
  'kubelet-client-certificate',
  'proxy-client-cert-file',
  'cert-file',
  'peer-cert-file',
];

/** Stray copies of a manifest are left out. */
export const controlPlanePods = fact((node): ControlPlanePod[] => {
  const copies = duplicatePods(node).flatMap((pods) => pods.copies);
  return staticPods(node).flatMap((pod) => {
    const { name, yaml } = pod;
    if (!name || !CONTROL_PLANE_PODS.includes(name) || copies.includes(pod)) return [];
    const container = ['spec', 'containers', 0];
    const flags = ['command', 'args'].flatMap((list) =>
      asArray(yaml.get([...container, list])).flatMap((item, index): Argument[] => {
        const [, flag, value] = /^--([\w.-]+)(?:=(.*))?$/s.exec(asString(item) ?? '') ?? [];
        return flag ? [{ name: flag, value, key: [...container, list, index] }] : [];
      }),
    );
    const tag = /:v1\.(\d+)\.\d/.exec(asString(yaml.get([...container, 'image'])) ?? '')?.[1];
    return { ...pod, name, flags, minor: tag ? Number(tag) : undefined };
  });
});

export function controlPlanePod(node: Node, name: string): ControlPlanePod | undefined {
  return controlPlanePods(node).find((pod) => pod.name === name);
}

export function controlPlaneFlag(node: Node, pod: string, flag: string): string | undefined {
  return controlPlanePod(node, pod)?.flags.findLast(({ name }) => name === flag)?.value;
}

/** Whether kubeadm wrote the manifests and certificates, so that its commands apply and hand edits stay. */
export function usesKubeadm(node: Node): boolean {
  return distribution(node).kubeadm;
}

export function rancherProduct(node: Node): 'k3s' | 'rke2' | undefined {
  const { id } = distribution(node);
  return id === 'k3s' || id === 'rke2' ? id : undefined;
}

/** Only files that are in use: an old certificate that lies beside them harms nothing. */
export function controlPlaneCertificatePaths(node: Node): string[] {
  if (rancherProduct(node)) return [`${distribution(node).dataFolder}/server/tls/serving-kube-apiserver.crt`];
  if (distribution(node).id === 'microk8s') return ['/var/snap/microk8s/current/certs/server.crt'];
  return valuesOf(node, CERTIFICATE_FLAGS);
}

export function controlPlaneKubeconfigPaths(node: Node): string[] {
  return valuesOf(node, ['kubeconfig']);
}

export const controlPlaneCertificates = fact((node): Certificate[] => [
  ...controlPlaneCertificatePaths(node).flatMap((path) => readCertificate(node, path) ?? []),
  ...controlPlaneKubeconfigPaths(node).flatMap((path) => clientCertificate(node, readKubeconfig(node, path)) ?? []),
]);

function valuesOf(node: Node, names: string[]): string[] {
  const flags = controlPlanePods(node).flatMap((pod) => pod.flags);
  const named = names.flatMap((wanted) => flags.filter(({ name }) => name === wanted));
  return [...new Set(named.flatMap(({ value }) => value || []))];
}
