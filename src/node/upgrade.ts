/** Both ends of an upgrade. */
import { kubeletVersion } from './kubelet-version.ts';
import { fact, nodeOf, type Node } from './node.ts';
import { minorOf } from './version.ts';

/** The same evidence, asked about the release that is installed. */
export const asInstalled = fact((node): Node =>
  node.target === undefined ? node : nodeOf(node.snapshot, node.history),
);

/** The installed kubelet is of this release or a later one. A fix that runs before the upgrade must suit it. */
export function installedMinor(node: Node): number | undefined {
  return minorOf(kubeletVersion(node).version);
}

/** False where only manifests and dumps were given. */
export function hasNodeEvidence({ snapshot, history }: Node): boolean {
  return snapshot.files.size > 0 || snapshot.commands.size > 0 || history.logs.length > 0;
}
