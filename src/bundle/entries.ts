/** The files of an archive or a folder, one after another, as streams. Nothing is unpacked to disk. */
import { createReadStream } from 'node:fs';
import { readdir, readlink } from 'node:fs/promises';
import { isAbsolute, join, posix, relative, resolve } from 'node:path';
import { reasonOf } from '../errors.ts';
import { Unreadable, type Chunks } from './input/bytes.ts';
import { Allowance, CHUNK_BYTES, MAX_ENTRIES, MAX_LISTING_BYTES, MAX_NAME_BYTES } from './input/limits.ts';

export interface Entry {
  /** A relative path without `.` or `..`. */
  name: string;
  /** Where the archive states it. */
  size?: number;
  /** Where a link leads, from its own folder or from the node's root. It is never followed on disk. */
  link?: string;
  /** Need not be read. Valid until the next entry is asked for. */
  chunks: Chunks;
}

export interface Tree {
  /** Known in advance for all but a tar archive. */
  names?: string[];
  entries: AsyncIterable<Entry> | Iterable<Entry>;
}

const TOOL_FOLDERS = new Set(['.git', 'node_modules', '.terraform', '.venv']);

export function entryName(path: string): string {
  Allowance.of(MAX_NAME_BYTES, 'characters in a name').take(path.length);
  return posix.normalize(`/${path}`).slice(1);
}

/** Counts the entries of a tree whose names are held. */
export function listingCounter(): (name: string) => void {
  const count = Allowance.of(MAX_ENTRIES, 'entries');
  const size = Allowance.ofBytes(MAX_LISTING_BYTES, 'names');
  return (name) => {
    count.take();
    size.take(name.length);
  };
}

/** A file is opened only when it is read. Pipes, sockets and devices are left out. */
export async function folderTree(folder: string, gaps: string[]): Promise<Tree> {
  const links = new Map<string, string>();
  const names: string[] = [];
  const count = listingCounter();
  const pending = [''];
  for (const parent of pending) {
    const found = await readdir(join(folder, parent), { withFileTypes: true }).catch((error: unknown) => {
      if (!parent) throw error;
      gaps.push(`${parent} was not read: ${reasonOf(error)}.`);
      return [];
    });
    for (const entry of found) {
      const name = parent + entry.name;
      count(name);
      if (entry.isDirectory() && !TOOL_FOLDERS.has(entry.name)) pending.push(`${name}/`);
      if (entry.isSymbolicLink()) links.set(name, await linkAt(folder, name));
      if (entry.isFile() || entry.isSymbolicLink()) names.push(name);
    }
  }
  function* entries(): Generator<Entry> {
    for (const name of names) yield { name, link: links.get(name), chunks: fileChunks(join(folder, name), name) };
  }
  return { names: names.sort(), entries: entries() };
}

async function linkAt(folder: string, name: string): Promise<string> {
  const target = await readlink(join(folder, name));
  const inside = isAbsolute(target) && target.startsWith(`${resolve(folder)}/`);
  return inside ? relative(resolve(folder, name, '..'), target) : target;
}

export async function* fileChunks(path: string, name: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
  } catch (error) {
    throw new Unreadable(name, reasonOf(error));
  }
}
