/** The bundle as a `.tar.gz`, made in memory: the node's disk may be full. */
import { createHash } from 'node:crypto';
import { constants, crc32, deflateRawSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { byName, MANIFEST_NAME, writeManifest, type Making } from './manifest.ts';
import type { Snapshot } from './snapshot.ts';

const FOLDER = 'notready-bundle';
const BLOCK = 512;
const SLICE = 1024 * 1024;
const GZIP_HEADER = Buffer.from('1f8b0800000000000003', 'hex');

/** A file of the bundle, in pieces. */
export type Entry = [name: string, chunks: Buffer[]];

export interface Contents extends Omit<Making, 'logs'> {
  snapshot: Snapshot;
  /** By their names on the node. */
  logs: Entry[];
  report: string;
}

export function archiveOf(contents: Contents): Buffer[] {
  const { snapshot, report } = contents;
  const logs = contents.logs.map(([name, chunks]): Entry => [name.startsWith('/') ? `root${name}` : name, chunks]);
  const logNames = logs.map(([name]) => name);
  const held = (records: Map<string, { bytes?: Buffer }>, nameOf: (key: string) => string): Entry[] =>
    byName(records).flatMap(([key, { bytes }]): Entry[] => (bytes ? [[nameOf(key), [bytes]]] : []));
  const entries: Entry[] = [
    [MANIFEST_NAME, [Buffer.from(writeManifest(snapshot, { ...contents, logs: logNames }))]],
    ['REPORT.md', [Buffer.from(report)]],
    ...held(snapshot.commands, (name) => `commands/${name}.txt`),
    ...held(snapshot.files, (path) => `root${path}`).filter(([name]) => !logNames.includes(name)),
    ...logs,
  ];
  entries.push(['SHA256SUMS', entries.map(checksumLine)]);
  return gzip(tarBlocks(entries, new Date(snapshot.capturedAt ?? 0)));
}

/** As `sha256sum` writes it, which marks a line whose name has escapes. */
function checksumLine([name, chunks]: Entry): Buffer {
  const sum = chunks.reduce((hash, chunk) => hash.update(chunk), createHash('sha256')).digest('hex');
  const escaped = name.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return Buffer.from(`${escaped === name ? '' : '\\'}${sum}  ${escaped}\n`);
}

export function sizeOf(chunks: Buffer[]): number {
  return chunks.reduce((sum, { length }) => sum + length, 0);
}

function* tarBlocks(entries: Entry[], mtime: Date): Generator<Buffer> {
  for (const [name, chunks] of entries) {
    const path = `${FOLDER}/${name}`;
    const size = sizeOf(chunks);
    const header = new Header({ path, size, type: 'File', mode: 0o600, uid: 0, gid: 0, mtime });
    const block = Buffer.alloc(BLOCK);
    if (header.encode(block)) yield new Pax({ path }).encode();
    yield* [block, ...chunks, Buffer.alloc(-size & (BLOCK - 1))];
  }
  yield Buffer.alloc(2 * BLOCK);
}

/** One gzip member, a slice at a time. zlib's streams need a free thread, and hung disks may hold them all. */
function gzip(chunks: Iterable<Buffer>): Buffer[] {
  const output: Buffer[] = [GZIP_HEADER];
  const trailer = Buffer.alloc(8);
  let slice: Buffer[] = [];
  let sliceSize = 0;
  let size = 0;
  let sum = 0;
  const compress = (finishFlush: number): void => {
    const bytes = Buffer.concat(slice);
    output.push(deflateRawSync(bytes, { finishFlush }));
    sum = bytes.length ? crc32(bytes, sum) : sum;
    size += bytes.length;
    [slice, sliceSize] = [[], 0];
  };
  for (const chunk of chunks) {
    slice.push(chunk);
    if ((sliceSize += chunk.length) >= SLICE) compress(constants.Z_SYNC_FLUSH);
  }
  compress(constants.Z_FINISH);
  trailer.writeUInt32LE(sum, 0);
  trailer.writeUInt32LE(size % 2 ** 32, 4);
  return [...output, trailer];
}
