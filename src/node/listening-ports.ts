import type { Citation } from '../syntax/text-file.ts';
import { fact, type Node } from './node.ts';

export interface Listener {
  /** As `ss` prints it: `0.0.0.0`, `*`, `[::]`, `127.0.0.1`. */
  address: string;
  port: number;
  /** Cut to 15 characters by the kernel. Only root sees other users' processes. */
  process?: string;
  pid?: number;
  citation: Citation;
}

/** The listening TCP sockets; undefined where the evidence does not have them. */
export const listeners = fact((node): Listener[] | undefined => {
  const output = node.files.output('ss-ltnp');
  return output?.lines.flatMap((line, index) => {
    const [, address, port] = /^LISTEN +\d+ +\d+ +(\S+):(\d+) /.exec(line) ?? [];
    const [, process, pid] = /users:\(\("([^"]{1,64})",pid=(\d+)/.exec(line) ?? [];
    if (!address) return [];
    return {
      address,
      port: Number(port),
      process,
      pid: pid ? Number(pid) : undefined,
      citation: output.cite(index + 1),
    };
  });
});

export function listenerOn(node: Node, port: number): Listener | undefined {
  return listeners(node)?.find((listener) => listener.port === port);
}

/** The systemd service that a listening process belongs to. */
export function serviceOf(node: Node, { pid }: Listener): string | undefined {
  return /\/system\.slice\/([\w.@:-]{1,200})\.service$/m.exec(node.files.read(`/proc/${pid}/cgroup`)?.text ?? '')?.[1];
}
