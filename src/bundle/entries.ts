/** The files of an archive or a folder, one after another, as streams. Nothing is unpacked to disk. */
import { on } from 'node:events';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { Parser, type ReadEntry } from 'tar';
import type { LogStream } from './snapshot.ts';

export const CHUNK_BYTES = 1024 * 1024;

export async function* folderEntries(folder: string): AsyncGenerator<LogStream> {
  const found = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = found.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  for (const path of paths.sort()) {
    yield { name: relative(folder, path), chunks: createReadStream(path, { highWaterMark: CHUNK_BYTES }) };
  }
}

export async function* tarEntries(chunks: AsyncIterable<Buffer>): AsyncGenerator<LogStream> {
  const parser = new Parser({ strict: true });
  const entries = on(parser, 'entry', { close: ['end'] } as object) as AsyncIterable<[ReadEntry]>;
  let current: ReadEntry | undefined;
  const fail = (error: unknown): void => void parser.emit('error', error);
  parser.on('error', (error: Error) => current?.on('error', () => undefined).destroy(error));
  void feed(parser, chunks).catch(fail);
  for await (const [entry] of entries) {
    current = entry;
    if (entry.type === 'File') yield { name: entry.path, chunks: entry };
    entry.resume();
  }
}

async function feed(parser: Parser, chunks: AsyncIterable<Buffer>): Promise<void> {
  for await (const chunk of chunks) {
    if (!parser.write(chunk)) await new Promise((resolve) => parser.once('drain', resolve));
  }
  parser.end();
}
