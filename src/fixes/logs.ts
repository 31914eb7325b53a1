import { distribution } from '../node/distribution.ts';
import { kubeletUnit } from '../node/kubelet-command.ts';
import type { Node } from '../node/node.ts';
import { sh, type Shell } from './shell.ts';

/** The command that prints the end of the kubelet's log, which on RKE2 is a file. */
export function showKubeletLog(node: Node, lines: number): Shell {
  const file = distribution(node).logFiles.find((path) => path.endsWith('/kubelet.log'));
  return file ? sh`tail -n ${lines} ${file}` : sh`journalctl -u ${kubeletUnit(node).name} -n ${lines} --no-pager`;
}
