import { distribution } from '../node/distribution.ts';
import type { Node } from '../node/node.ts';
import { RUNTIMES } from '../node/runtime.ts';
import type { Host } from './host.ts';

/** The kubelet's, the runtime's and the kernel's entries in one order: the boot before this one, then this one. */
export async function* journalOf(host: Host, node: Node): AsyncGenerator<Buffer> {
  const names = [...distribution(node).kubeletUnits, ...Object.values(RUNTIMES).map(({ unit }) => unit), 'cri-docker'];
  const matches = names.flatMap((name) => [`_SYSTEMD_UNIT=${name}.service`, `UNIT=${name}.service`]);
  const filter = [...matches.flatMap((match) => [match, '+']), '_TRANSPORT=kernel'];
  const args = ['--no-pager', '--quiet', '--all', '--output=short-iso-precise', ...filter];
  yield* host.journal(['--boot=-1', ...args], () => undefined);
  yield* host.journal(['--boot=0', ...args], (reason) =>
    node.snapshot.gaps.push(`The journal: journalctl: ${reason}.`),
  );
}
