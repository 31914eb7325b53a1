export const NEWLINE = 0x0a;

/** Longer lines are cut here. journald itself splits at 48 KiB. */
export const MAX_LINE_BYTES = 64 * 1024;

/** Regroups a stream into blocks of whole lines, each ending in a newline. */
export async function* lineBlocks(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let open: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const first = chunk.indexOf(NEWLINE);
    if (first < 0) {
      if (open.length < MAX_LINE_BYTES) open = Buffer.concat([open, chunk]);
      continue;
    }
    const last = chunk.lastIndexOf(NEWLINE);
    yield Buffer.concat([open, chunk.subarray(0, first + 1)]);
    if (last > first) yield chunk.subarray(first + 1, last + 1);
    open = Buffer.from(chunk.subarray(last + 1));
  }
  if (open.length) yield Buffer.concat([open, Buffer.of(NEWLINE)]);
}
