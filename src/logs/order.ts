import type { Entry, Stamp } from './entry.ts';
import { parseLine } from './parse-line.ts';
import { prefixOf } from './prefix.ts';
import { secondsBetween } from './stamp.ts';

const SAMPLES = 64;

/** Whether a log that begins with these lines runs newest first. */
export function runsBackwards(lines: string[]): boolean {
  const step = Math.ceil(lines.length / SAMPLES);
  const entries = lines.filter((_, index) => index % step === 0).map(parseLine);
  const sender = ({ program }: Entry): string => program ?? '';
  // One program's log may be pasted below another's later one, so each program's own lines speak first.
  const balance =
    balanceOf(entries, sender, ({ stamp }) => stamp) ||
    balanceOf(entries, sender, ({ message }) => prefixOf(message)?.stamp) ||
    balanceOf(
      entries,
      () => '',
      ({ stamp }) => stamp,
    );
  return balance < 0;
}

/** Steps forward in time, less steps back, between the entries of each group. */
function balanceOf(
  entries: Entry[],
  groupOf: (entry: Entry) => string,
  stampOf: (entry: Entry) => Stamp | undefined,
): number {
  const previous = new Map<string, Stamp>();
  let balance = 0;
  for (const entry of entries) {
    const stamp = stampOf(entry);
    if (!stamp) continue;
    const group = stamp.clock + groupOf(entry);
    balance += Math.sign(secondsBetween(previous.get(group), stamp) ?? 0);
    previous.set(group, stamp);
  }
  return balance;
}
