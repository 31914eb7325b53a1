/** What a file is by its first bytes, and the bytes under its compression or encoding. */
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { errorCode, InputError, reasonOf } from '../../errors.ts';
import { ByteReader, Unreadable, type Chunks } from './bytes.ts';
import { Allowance, CHUNK_BYTES, MAX_LAYERS, MAX_UNPACKED_BYTES } from './limits.ts';

const HEAD_BYTES = 4096;

export type Layer = 'gzip' | 'xz' | 'utf-16le' | 'utf-16be' | 'tar' | 'zip';

// oxlint-disable no-control-regex
const LAYERS: [RegExp, Layer][] = [
  [/^\x1f\x8b/, 'gzip'],
  [/^\xfd7zXZ/, 'xz'],
  [/^PK(?:\x03\x04|\x05\x06)/, 'zip'],
  [/^[^]{257}ustar[\0 ]/, 'tar'],
  // Without a byte-order mark, every other byte of a log is a NUL.
  [/^\xff\xfe(?!\0\0)|^(?:[\t-~]\0){8}/, 'utf-16le'],
  [/^\xfe\xff|^(?:\0[\t-~]){8}/, 'utf-16be'],
];

const REFUSALS: [RegExp, string][] = [
  [
    /^(?:age-encryption\.org\/|-----BEGIN AGE ENCRYPTED)/,
    'it is encrypted with age. Decrypt it with age -d, or ask for: talosctl support --no-encryption',
  ],
  [
    /^(?:-----BEGIN PGP MESSAGE|[\x8c\xc3][^][\x04-\x06][\0-\x2f]|(?:\x84[^]|\x85[^]{2}|\xc1[^]{1,2})\x03)/,
    'it is encrypted with GPG. Decrypt it first: gpg -d FILE | notready diagnose -',
  ],
  [/^Salted__/, 'it is encrypted with openssl enc. Decrypt it first'],
  [
    /^LPKSHHRH/,
    'it is a binary journal. Read it with: journalctl --file FILE -o short-iso-precise | notready diagnose -',
  ],
  [/^\x28\xb5\x2f\xfd/, 'it is compressed with zstd. Read it with: zstd -dc FILE | notready diagnose -'],
  [/^BZh\d1AY&SY/, 'it is compressed with bzip2. Read it with: bzip2 -dc FILE | notready diagnose -'],
  [/^(?:7z\xbc\xaf|Rar!\x1a)/, 'it is a 7z or RAR archive. Unpack it, and give the folder'],
  [/^(?:\xff\xfe\0\0|\0\0\xfe\xff)/, 'it is saved as UTF-32. Save it as UTF-8'],
  [/^(?:\x89PNG|\xff\xd8\xff|%PDF-)/, 'it is a picture or a PDF. Give the log as text'],
];

/** A file without its compression, and in UTF-8 if it is text. */
export interface Opened {
  name: string;
  kind: 'text' | 'tar' | 'zip';
  bytes: ByteReader;
  /** From the outermost in. */
  layers: Layer[];
}

/** Whatever `use` does, every decoder is closed after it. */
export async function opening<Result>(
  name: string,
  chunks: Chunks,
  outer: Layer[],
  use: (file: Opened) => Promise<Result>,
): Promise<Result> {
  const bytes = new ByteReader(chunks);
  try {
    const head = (await bytes.peek(HEAD_BYTES)).toString('latin1');
    const layer = LAYERS.find(([magic]) => magic.test(head))?.[1];
    const refusal = layer ? undefined : refusalOf(head);
    if (refusal) throw new Unreadable(name, refusal);
    if (!layer) return await use({ name, kind: 'text', bytes, layers: outer });
    const layers = [...outer, layer];
    if (layers.length > MAX_LAYERS)
      throw new InputError(`it is past the limit of ${MAX_LAYERS} layers of compression and archives`);
    if (layer === 'tar' || layer === 'zip') return await use({ name, kind: layer, bytes, layers });
    // The library runs one decoder at a time, so the inner one would wait for ever.
    if (layer === 'xz' && outer.includes('xz'))
      throw new Unreadable(name, 'it is xz inside xz. Unpack the outer file, and give the folder');
    return await opening(name, decoded(name, layer, bytes.rest()), layers, use);
  } finally {
    await bytes.close();
  }
}

function refusalOf(head: string): string | undefined {
  const known = REFUSALS.find(([magic]) => magic.test(head))?.[1];
  return (
    known ?? (isBinary(head) ? 'it is binary: no log, manifest or bundle, or one whose start is damaged' : undefined)
  );
}

/** Two kinds of log hold NULs: the journal's export format, and a file whose last write a crash turned into a run of them. */
function isBinary(head: string): boolean {
  if (!head.includes('\0') || head.startsWith('__CURSOR=')) return false;
  return head.replace(/\0{16,}|[^\0-\x06]+/g, '').length > head.length / 100;
}

async function* decoded(name: string, layer: Layer, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const unpacked = Allowance.ofBytes(MAX_UNPACKED_BYTES, 'unpacked data');
  const output: AsyncIterable<Buffer> =
    layer === 'gzip'
      ? pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined)
      : layer === 'xz'
        ? unxz(chunks)
        : asUtf8(chunks, layer);
  try {
    for await (const chunk of output) {
      unpacked.take(chunk.length);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof InputError || (error instanceof Error && 'syscall' in error)) throw error;
    throw new Unreadable(name, `the ${layer} data is ${damageOf(error)}`);
  }
}

/** By the codes of XZ Embedded. */
const XZ_DAMAGE: Record<string, string> = {
  4: 'past the limit of a 64 MiB dictionary. Read it with: xz -dc FILE | notready diagnose -',
  6: 'corrupt, or made with an unusual filter. Try: xz -dc FILE | notready diagnose -',
  8: 'truncated or corrupt',
};

function damageOf(error: unknown): string {
  const xzCode = /error code (\d+)/.exec(reasonOf(error))?.[1];
  if (xzCode) return XZ_DAMAGE[xzCode] ?? 'corrupt';
  return errorCode(error) === 'Z_BUF_ERROR' ? 'truncated' : `corrupt, or has garbage after it (${reasonOf(error)})`;
}

async function* unxz(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const source = chunks[Symbol.asyncIterator]();
  const input = new ReadableStream<Uint8Array>(
    {
      async pull(controller): Promise<void> {
        const next = await source.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
    },
    { highWaterMark: 0 },
  );
  for await (const chunk of new XzReadableStream(input))
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

async function* asUtf8(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
