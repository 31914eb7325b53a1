/** The dumps that a preflight reads, through the user's own kubectl and its current context. Every call is a `get`. */
import { execa } from 'execa';
import { redactBytes, redactText } from '../bundle/redact.ts';
import { emptySnapshot, type Snapshot } from '../bundle/snapshot.ts';
import { InputError } from '../errors.ts';

/** No Secret, and no ConfigMap but these three. */
const DUMPS: Record<string, string[]> = {
  poddisruptionbudgets: ['poddisruptionbudgets', '--all-namespaces'],
  workloads: ['deployments,daemonsets,statefulsets,cronjobs,horizontalpodautoscalers', '--all-namespaces'],
  ingresses: ['ingresses', '--all-namespaces'],
  nodes: ['nodes'],
  configmaps: ['configmaps', '--namespace=kube-system', '--field-selector=metadata.name=kubelet-config'],
  'configmaps-kubeadm': ['configmaps', '--namespace=kube-system', '--field-selector=metadata.name=kubeadm-config'],
  'configmaps-kube-proxy': ['configmaps', '--namespace=kube-system', '--field-selector=metadata.name=kube-proxy'],
};

const SECONDS = 120;
const MAX_BYTES = 256 * 1024 * 1024;

/** A dump that is refused stays as an empty document, so that it never counts as checked. */
export async function fetchCluster(): Promise<Snapshot> {
  const snapshot = emptySnapshot();
  for (const [dump, words] of Object.entries(DUMPS)) {
    // In turn, so that a login prompt comes once.
    const { stdout, stderr, failed, code, timedOut, isMaxBuffer } = await execa(
      'kubectl',
      ['get', ...words, '--output=json'],
      {
        reject: false,
        stdin: 'inherit',
        encoding: 'buffer',
        maxBuffer: MAX_BYTES,
        timeout: SECONDS * 1000,
      },
    );
    if (code === 'ENOENT') throw new InputError('--cluster needs kubectl on the PATH');
    const name = `cluster/${dump}.json`;
    snapshot.documents.push({ name, bytes: failed ? Buffer.alloc(0) : redactBytes(Buffer.from(stdout)) });
    if (!failed) continue;
    const said = redactText(
      Buffer.from(stderr ?? [])
        .toString()
        .trim()
        .split('\n')
        .at(-1) ?? '',
    );
    const reason = timedOut ? `no answer in ${SECONDS} s` : isMaxBuffer ? 'more than 256 MiB' : said;
    if (snapshot.documents.length === 1 && !/forbidden/i.test(reason))
      throw new InputError(`--cluster: kubectl failed: ${reason}`);
    snapshot.gaps.push(`${name}: kubectl get ${words[0]} failed: ${reason}`);
  }
  return snapshot;
}
