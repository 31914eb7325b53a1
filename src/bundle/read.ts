import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { errorCode, InputError, reasonOf } from '../errors.ts';
import { CHUNK_BYTES, folderEntries, tarEntries } from './entries.ts';
import { MANIFEST_NAME, readManifest } from './manifest.ts';
import { redactBytes } from './redact.ts';
import { emptySnapshot, type LogReader, type LogStream, type Snapshot } from './snapshot.ts';

const HEAD_BYTES = 4096;

/** Reads one INPUT of the command line: a bundle (archive or folder), a log, or `-` for standard input. */
export async function readInput(input: string, readLog: LogReader): Promise<Snapshot> {
  const name = input === '-' ? 'stdin' : input;
  try {
    if (input === '-') return await readStream(name, process.stdin, readLog);
    if ((await stat(input)).isDirectory()) return await readBundle(folderEntries(input), readLog);
    return await readStream(name, createReadStream(input, { highWaterMark: CHUNK_BYTES }), readLog);
  } catch (error) {
    const damaged = /^(Z_|TAR_)/.test(errorCode(error) ?? '');
    const reason = damaged ? `the archive is truncated or corrupt (${reasonOf(error)})` : reasonOf(error);
    throw new InputError(`cannot read ${name}: ${reason}`, { cause: error });
  }
}

async function readStream(name: string, stream: AsyncIterable<Buffer>, readLog: LogReader): Promise<Snapshot> {
  const { head, chunks } = await peek(stream);
  if (head[0] === 0x1f && head[1] === 0x8b) {
    return readStream(
      name,
      pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined),
      readLog,
    );
  }
  if (head.toString('latin1', 257, 262) === 'ustar') return readBundle(tarEntries(chunks), readLog);
  if (isBinary(head)) throw new InputError('it is binary or UTF-16, not a UTF-8 log or a bundle');
  await readLog({ name, chunks });
  return emptySnapshot();
}

/** Two kinds of log hold NULs: the journal's export format, and a file whose last write a crash turned into a run of them. */
function isBinary(head: Buffer): boolean {
  const text = head.toString('latin1');
  if (!text.includes('\0') || text.startsWith('__CURSOR=')) return false;
  // oxlint-disable-next-line no-control-regex
  return text.replace(/\0{16,}|[^\0-\x06]+/g, '').length > text.length / 100;
}

async function peek(stream: AsyncIterable<Buffer>): Promise<{ head: Buffer; chunks: AsyncIterable<Buffer> }> {
  const iterator = stream[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head: start.subarray(0, HEAD_BYTES), chunks: chunks() };
}

async function readBundle(entries: AsyncIterable<LogStream>, readLog: LogReader): Promise<Snapshot> {
  const contents = new Map<string, Buffer>();
  let manifest: ReturnType<typeof readManifest> | undefined;
  for await (const { name: fullName, chunks } of entries) {
    const name = /^(?:\.\/)?(?:[^/]+\/)??((?:root|commands)\/.*|[^/]+)$/s.exec(fullName)?.[1] ?? fullName;
    // The manifest comes before root/, in an archive and by name.
    const isLog = manifest?.logs.includes(name) || name.startsWith('root/var/log/');
    if (name === MANIFEST_NAME) manifest = readManifest((await buffer(Readable.from(chunks))).toString());
    else if (isLog) await readLog({ name: name.replace(/^root(?=\/)/, ''), chunks });
    else if (/^[^/]+\.(txt|log)$/.test(name) && !fullName.includes('evidence/')) await readLog({ name, chunks });
    else contents.set(name, await buffer(Readable.from(chunks)));
  }
  const snapshot = manifest ?? emptySnapshot();
  for (const [name, raw] of contents) {
    const bytes = redactBytes(raw);
    const path = /^root(\/.*)/s.exec(name)?.[1];
    const command = /^commands\/(.*)\.txt$/.exec(name)?.[1];
    if (path) snapshot.files.set(path, { ...snapshot.files.get(path), type: 'file', bytes });
    if (command) snapshot.commands.set(command, { ...snapshot.commands.get(command), bytes });
  }
  snapshot.capturedAt ??= Date.parse(contents.get('commands/date.txt')?.toString().trim() ?? '') || undefined;
  return snapshot;
}
