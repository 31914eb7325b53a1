import { marks } from '../logs/marks.ts';
import { fact, type Node } from './node.ts';
import { minorOf, versionIn } from './version.ts';

export interface KubeletVersion {
  version?: string;
  /**
   * False when it is only the last version that the log names, and the kubelet has been launched since. A kubelet that
   * fails early logs no version, so after an upgrade this is a lower bound.
   */
  current: boolean;
}

export const kubeletVersion = fact((node): KubeletVersion => {
  const installed = versionIn(/Kubernetes v\S+/.exec(node.files.output('kubelet-version')?.text ?? '')?.[0]);
  if (installed) return { version: installed, current: true };
  const logged = node.history.last(marks.kubeletVersion);
  return { version: logged?.values.version, current: !!logged && !node.history.after(logged, marks.kubeletLaunched) };
});

/** The release that the state checks are about: the target, or at least this one. */
export function kubeletMinor(node: Node): number | undefined {
  return node.target ?? minorOf(kubeletVersion(node).version);
}

/** The same, but only where no later release can be meant. */
export function exactKubeletMinor(node: Node): number | undefined {
  return node.target !== undefined || kubeletVersion(node).current ? kubeletMinor(node) : undefined;
}
