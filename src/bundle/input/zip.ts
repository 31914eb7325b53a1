import { crc32 } from 'node:zlib';
import { fromBufferPromise, openPromise, type Entry as ZipEntry, type ZipFile } from 'yauzl';
import { InputError, reasonOf } from '../../errors.ts';
import { entryName, listingCounter, type Entry, type Tree } from '../entries.ts';
import { bytesOf, type Chunks } from './bytes.ts';
import { Allowance, MAX_NAME_BYTES, MAX_PIPED_ZIP_BYTES, MAX_UNPACKED_BYTES, sizeText } from './limits.ts';

const [FILE_TYPE, SYMBOLIC_LINK] = [0o170000, 0o120000];
/** All that is needed to open an entry later. The rest may be large. */
const UNNEEDED = { extraFields: [], extraFieldRaw: undefined, fileComment: '', fileCommentRaw: undefined, comment: '' };

/** From a file's path where there is one. */
export async function readingZip(source: string | Chunks, use: (tree: Tree) => Promise<void>): Promise<void> {
  const zip = await opened(source).catch(damaged);
  try {
    const listed = await listing(zip).catch(damaged);
    await use({ names: listed.map(([name]) => name), entries: entries(zip, listed) });
  } finally {
    zip.close();
  }
}

async function opened(source: string | Chunks): Promise<ZipFile> {
  if (typeof source === 'string') return openPromise(source, { autoClose: false });
  const bytes = await bytesOf(source, MAX_PIPED_ZIP_BYTES);
  if (bytes) return fromBufferPromise(bytes);
  const limit = sizeText(MAX_PIPED_ZIP_BYTES);
  throw new InputError(`it is past the limit of ${limit} for a zip in a pipe or an archive. Give it as a file`);
}

async function listing(zip: ZipFile): Promise<[string, ZipEntry][]> {
  const listed: [string, ZipEntry][] = [];
  const count = listingCounter();
  const unpacked = Allowance.ofBytes(MAX_UNPACKED_BYTES, 'unpacked data');
  for await (const entry of zip.eachEntry()) {
    if (entry.isEncrypted()) throw new InputError('the zip file is encrypted. Unpack it, and give the folder');
    // An entry's record counts as much as a long name.
    count(entry.fileName.padEnd(512));
    unpacked.take(entry.uncompressedSize);
    if (!entry.fileName.endsWith('/')) listed.push([entryName(entry.fileName), Object.assign(entry, UNNEEDED)]);
  }
  return listed;
}

async function* entries(zip: ZipFile, listed: [string, ZipEntry][]): AsyncGenerator<Entry> {
  for (const [name, entry] of listed) {
    const chunks = content(zip, entry);
    const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK;
    const link = isLink ? (await bytesOf(chunks, MAX_NAME_BYTES))?.toString() : undefined;
    yield { name, size: entry.uncompressedSize, link, chunks };
  }
}

async function* content(zip: ZipFile, entry: ZipEntry): AsyncGenerator<Buffer> {
  if (!entry.canDecodeFileData())
    throw new InputError('the zip file is compressed in an unusual way. Unpack it, and give the folder');
  let sum = 0;
  try {
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      if (chunk.length) sum = crc32(chunk, sum);
      yield chunk;
    }
  } catch (error) {
    damaged(error);
  }
  if (sum !== entry.crc32) damaged(`wrong checksum of ${entry.fileName}`);
}

function damaged(error: unknown): never {
  if (error instanceof InputError) throw error;
  throw new InputError(`the zip file is truncated or corrupt (${reasonOf(error).split('. ', 1)[0]})`);
}
