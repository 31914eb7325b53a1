import type { Citation } from '../syntax/text-file.ts';
import { procNumber } from './kernel-limits.ts';
import { fact, type Node } from './node.ts';

export interface SwapArea {
  name: string;
  usedKiB: number;
  citation: Citation;
}

/** Undefined where `/proc/swaps` is not in the evidence. */
export const swapAreas = fact((node): SwapArea[] | undefined => {
  const file = node.files.read('/proc/swaps');
  return file?.lines.flatMap((line, index) => {
    const [name, , , used] = line.trim().split(/\s+/);
    return index && name ? { name, usedKiB: Number(used) || 0, citation: file.cite(index + 1) } : [];
  });
});

/** The lines of `/etc/fstab` that turn swap on at boot. */
export function fstabSwapLines(node: Node): Citation[] {
  const file = node.files.read('/etc/fstab');
  return (file?.lines ?? []).flatMap((line, index) => {
    const [device = '#', , type, options = ''] = line.trim().split(/\s+/);
    return file && !device.startsWith('#') && type === 'swap' && !options.split(',').includes('noauto')
      ? file.cite(index + 1)
      : [];
  });
}

/** Whether what is swapped out can come back with a fifth of the free memory to spare. */
export function swapFitsInMemory(node: Node): boolean | undefined {
  const available = procNumber(node, '/proc/meminfo', /^MemAvailable: +(\d+)/)?.value;
  const used = swapAreas(node)?.reduce((sum, { usedKiB }) => sum + usedKiB, 0);
  return available === undefined || used === undefined ? undefined : used <= 0.8 * available;
}
