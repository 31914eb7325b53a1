import type { Citation } from '../syntax/text-file.ts';
import { fact, type Node } from './node.ts';

export interface Mount {
  device: string;
  point: string;
  type: string;
  options: string[];
  citation: Citation;
}

/** Process 1's list comes first: from a debug pod, `/proc/mounts` shows the pod's own. */
export const MOUNT_TABLES = ['/proc/1/mounts', '/proc/mounts'];

export const mounts = fact((node): Mount[] => {
  const file = node.files.read(...MOUNT_TABLES);
  return (file?.lines ?? []).flatMap((line, index) => {
    const [device = '', escaped, type, options = ''] = line.trim().split(/\s+/);
    const point = escaped?.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
    return file && point && type
      ? { device, point, type, options: options.split(','), citation: file.cite(index + 1) }
      : [];
  });
});

/** The mount that holds this path. Of two on one point, the later hides the earlier. */
export function mountOf(node: Node, path: string): Mount | undefined {
  const above = mounts(node).filter(({ point }) => point === '/' || `${path}/`.startsWith(`${point}/`));
  return above.sort((a, b) => a.point.length - b.point.length).at(-1);
}
