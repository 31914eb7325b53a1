export const NEWLINE = 0x0a;

/** Longer lines are cut here. journald itself splits at 48 KiB. */
export const MAX_LINE_BYTES = 64 * 1024;

const RETURN = 0x0d;
const LINE_END_SAMPLE = 4096;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/**
 * Regroups a stream into blocks of whole lines, each ending in a newline. A line longer than `MAX_LINE_BYTES` may be
 * cut there. A block is valid only until the next is asked for, so the stream may reuse its buffers.
 */
export async function* lineBlocks(chunks: Chunks): AsyncGenerator<Buffer> {
  const open = Buffer.allocUnsafe(MAX_LINE_BYTES);
  let length = 0;
  const closed = (): Buffer => Buffer.concat([open.subarray(0, length), Buffer.of(NEWLINE)]);
  for await (const chunk of chunks) {
    let start = 0;
    const last = chunk.lastIndexOf(NEWLINE);
    if (last >= 0 && length) {
      start = chunk.indexOf(NEWLINE) + 1;
      length += chunk.copy(open, length, 0, start - 1);
      yield closed();
      length = 0;
    }
    if (last >= start) yield chunk.subarray(start, last + 1);
    length += chunk.copy(open, length, last + 1);
  }
  if (length) yield closed();
}

/** As `lineBlocks`, but the first block holds the lines that begin in the first `size` bytes, whatever the chunks. */
export async function* blocksWithHead(chunks: Chunks, size: number): AsyncGenerator<Buffer> {
  let head: Buffer[] | undefined = [];
  let room = size;
  for await (const block of lineBlocks(chunks)) {
    let start = 0;
    while (head && room > 0 && start < block.length) {
      const run = block.subarray(start, start + Math.min(room, MAX_LINE_BYTES)).lastIndexOf(NEWLINE) + 1;
      const end = run ? start + run - 1 : block.indexOf(NEWLINE, start);
      const kept = Math.min(end - start, MAX_LINE_BYTES);
      head.push(Buffer.concat([block.subarray(start, start + kept), Buffer.of(NEWLINE)]));
      room -= kept + 1;
      start = end + 1;
    }
    if (head && room <= 0) {
      yield Buffer.concat(head);
      head = undefined;
    }
    if (start < block.length) yield block.subarray(start);
  }
  if (head?.length) yield Buffer.concat(head);
}

/** A stream that begins with carriage returns and no newline ends its lines with them, as some serial consoles do. */
export async function* withNewlines(chunks: Chunks): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  let convert = (chunk: Buffer): Buffer => chunk;
  const judged = (bytes: Buffer): Buffer => {
    const sample = bytes.subarray(0, LINE_END_SAMPLE);
    if (!sample.includes(NEWLINE) && sample.subarray(0, -1).includes(RETURN))
      convert = (chunk) => Buffer.from(chunk.toString('latin1').replaceAll('\r', '\n'), 'latin1');
    return convert(bytes);
  };
  for await (const chunk of chunks) {
    if (!start) yield convert(chunk);
    else if ((start = Buffer.concat([start, chunk])).length >= LINE_END_SAMPLE) {
      yield judged(start);
      start = undefined;
    }
  }
  if (start) yield judged(start);
}
