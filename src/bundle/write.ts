import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { Header, Pax } from 'tar';
import { MANIFEST_NAME, writeManifest } from './manifest.ts';
import { redactBytes } from './redact.ts';
import type { LogReader, Snapshot } from './snapshot.ts';

const BLOCK = 512;

/** Gathers the evidence and gives it as a `.tar.gz` stream. Nothing touches the disk. */
export async function packBundle(gather: (readLog: LogReader) => Promise<Snapshot>): Promise<Readable> {
  const logs: [string, Buffer][] = [];
  const snapshot = await gather(async ({ name, chunks }) => {
    logs.push([name.startsWith('/') ? `root${name}` : name, redactBytes(await buffer(Readable.from(chunks)))]);
  });
  const entries: [string, Buffer | undefined][] = [
    [MANIFEST_NAME, Buffer.from(writeManifest(snapshot))],
    ...[...snapshot.commands].map(([name, { bytes }]): [string, Buffer | undefined] => [`commands/${name}.txt`, bytes]),
    ...[...snapshot.files].map(([path, { bytes }]): [string, Buffer | undefined] => [`root${path}`, bytes]),
    ...logs,
  ];
  return Readable.from(tarBlocks(entries, new Date(snapshot.capturedAt ?? 0))).pipe(createGzip());
}

function* tarBlocks(entries: [string, Buffer | undefined][], mtime: Date): Generator<Buffer> {
  for (const [name, bytes] of entries) {
    if (!bytes) continue;
    const path = `notready-bundle/${name}`;
    const header = new Header({ path, size: bytes.length, type: 'File', mode: 0o600, uid: 0, gid: 0, mtime });
    const block = Buffer.alloc(BLOCK);
    if (header.encode(block)) yield new Pax({ path }).encode();
    yield* [block, bytes, Buffer.alloc(-bytes.length & (BLOCK - 1))];
  }
  yield Buffer.alloc(2 * BLOCK);
}
