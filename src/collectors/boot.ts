/**
 * One boot of the journal. An ordinary one is read whole, by one journalctl. Of one that has grown for weeks, its
 * start and its end are read, and between them the moments at which the kubelet began to crash and last started.
 */
import { cutLine } from '../bundle/trim.ts';
import { reasonOf } from '../errors.ts';
import { paced } from './deadline.ts';
import type { Host } from './host.ts';

export interface BootLimits {
  /** How far, and for how long, it is read from its start. */
  bytes: number;
  seconds: number;
  momentBytes: number;
  lastLines: number;
}

export interface Boot {
  host: Host;
  /** Say which journal and which boot. */
  args: string[];
  matches: string[];
  /** The kubelet's. */
  unit: string;
  since?: number;
  limits: BootLimits;
  stop: AbortSignal;
  note: (gap: string) => void;
}

const SILENCE_SECONDS = 15;
const LEAD_MILLISECONDS = 30_000;
const END_BYTES = 24 * 1024 * 1024;
const NOTHING: Buffer = Buffer.alloc(0);

/** journalctl is started at once. */
export function readBoot(boot: Boot): AsyncGenerator<Buffer> {
  const start = query(boot, [...from(boot.since), ...boot.matches]);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      const last = yield* readStart(start, boot.limits);
      if (last) yield* readRest(boot, last);
    } catch (error) {
      boot.note(`The journal: journalctl: ${reasonOf(error)}.`);
    }
  }
  return chunks();
}

function query({ host, args, stop }: Boot, more: string[]): AsyncGenerator<Buffer> {
  const format = ['--no-pager', '--quiet', '--all', '--output=short-iso-precise'];
  return paced(SILENCE_SECONDS * (host.patience ?? 1), (late) =>
    host.journal([...format, ...args, ...more], AbortSignal.any([stop, late])),
  );
}

function from(time: number | undefined): string[] {
  return time === undefined ? [] : [`--since=@${Math.floor(time / 1000)}`];
}

/** Whole lines. Returns the last entry, if it stopped before the end. */
async function* readStart(
  chunks: AsyncIterable<Buffer>,
  limits: BootLimits,
): AsyncGenerator<Buffer, Buffer | undefined> {
  let open = NOTHING;
  let size = 0;
  let began: number | undefined;
  for await (const chunk of chunks) {
    began ??= performance.now();
    size += chunk.length;
    const bytes = Buffer.concat([open, chunk]);
    const block = wholeLines(bytes);
    open = bytes.subarray(block.length);
    if (block.length) yield block;
    const spent = size > limits.bytes || performance.now() - began > limits.seconds * 1000;
    const last = spent && lastEntry(block);
    if (last) return last;
  }
  if (open.length) yield Buffer.concat([open, Buffer.from('\n')]);
  return undefined;
}

async function* readRest(boot: Boot, lastRead: Buffer): AsyncGenerator<Buffer> {
  const [end, ...moments] = await Promise.all([
    // Without --since, which makes some releases take the first lines instead of the last.
    lastBytes(query(boot, [`--lines=${boot.limits.lastLines}`, ...boot.matches])),
    momentOf(boot, [`UNIT=${boot.unit}`, 'N_RESTARTS=1']),
    momentOf(boot, [`UNIT=${boot.unit}`]),
  ]);
  const firstOfEnd = end.subarray(0, end.indexOf('\n') + 1);
  const between = [...new Set(moments)].filter((time) => time > timeOf(lastRead) && time < timeOf(firstOfEnd));
  const windows = await Promise.all(
    between.map((time) => firstBytes(boot, [...from(time - LEAD_MILLISECONDS), ...boot.matches])),
  );
  let last = lastRead;
  let cut = false;
  for (const part of [...windows, end]) {
    const overlap = part.lastIndexOf(last);
    // A window may run on into the end; and one within what was read adds nothing.
    const stop = part === end ? -1 : part.indexOf(firstOfEnd);
    const fresh = part.subarray(
      overlap < 0 ? 0 : overlap + last.length,
      stop < 0 ? undefined : stop + firstOfEnd.length,
    );
    if (!fresh.length) continue;
    if (overlap < 0) yield cutLine('entries');
    cut ||= overlap < 0;
    yield fresh;
    last = lastEntry(fresh) ?? last;
  }
  if (cut)
    boot.note('The journal of this boot is very long: its start, its end and the last kubelet starts were read.');
}

/** When the last such entry was written. */
async function momentOf(boot: Boot, matches: string[]): Promise<number> {
  return timeOf(await firstBytes(boot, ['--lines=1', ...matches]));
}

function timeOf(entry: Buffer): number {
  return Date.parse(entry.toString('latin1', 0, Math.max(0, entry.indexOf(' '))));
}

/** With the further lines of its message, which are indented. */
function lastEntry(block: Buffer): Buffer | undefined {
  for (let end = block.length - 1; end > 0;) {
    end = block.lastIndexOf('\n', end - 1);
    if (block[end + 1] !== 0x20 && block[end + 1] !== 0x0a) return block.subarray(end + 1);
  }
  return undefined;
}

function wholeLines(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}

async function firstBytes(boot: Boot, args: string[]): Promise<Buffer> {
  const kept: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of query(boot, args)) {
      kept.push(chunk);
      if ((size += chunk.length) > boot.limits.momentBytes) break;
    }
  } catch {
    // A moment is a help, not a need: what there is will do.
  }
  return wholeLines(Buffer.concat(kept));
}

async function lastBytes(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const kept: Buffer[] = [];
  let size = 0;
  let dropped = false;
  for await (const chunk of chunks) {
    kept.push(chunk);
    for (size += chunk.length; size > END_BYTES; dropped = true) size -= kept.shift()?.length ?? 0;
  }
  const bytes = Buffer.concat(kept);
  return dropped ? bytes.subarray(bytes.indexOf('\n') + 1) : bytes;
}
