import { DISTRIBUTIONS, KUBEADM, type Distribution } from './distribution-table.ts';
import { fact, type Node } from './node.ts';

export { DISTRIBUTIONS, type Distribution, type DistributionId } from './distribution-table.ts';

/** `assumed` when the evidence has no sign of any. */
export const distribution = fact((node): Distribution & { assumed: boolean } => {
  const found = DISTRIBUTIONS.find(({ markers }) => markers.some((path) => node.files.exists(path)));
  return { ...(found ?? KUBEADM), assumed: !found };
});

/** The units whose journal matters on this node, without `.service`. */
export function journalUnits(node: Node): string[] {
  const { kubeletUnits, containerdUnit, setupUnits } = distribution(node);
  const runtimes = [containerdUnit ?? [], 'containerd', 'crio', 'docker', 'cri-docker'].flat();
  return [...new Set([...kubeletUnits, ...runtimes, ...setupUnits])];
}
