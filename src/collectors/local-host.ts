import { open, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path/posix';
import { MAX_FILE_BYTES, type CommandRecord, type FileRecord } from '../bundle/snapshot.ts';
import { errorCode, reasonOf } from '../errors.ts';
import { resolveInside } from './confine.ts';
import type { Depth, Host } from './host.ts';

/** This machine or, given a root, the file system under it: then nothing is run, and nothing outside it is read. */
export class LocalHost implements Host {
  readonly live: boolean;
  readonly privileged = process.getuid?.() === 0;
  private readonly root: string;

  constructor(root?: string) {
    this.live = root === undefined;
    this.root = root ?? '/';
  }

  async inspect(path: string, depth: Depth): Promise<FileRecord> {
    try {
      const resolved = await resolveInside(this.root, path);
      const realPath = resolved === path || path.startsWith('/proc/') ? undefined : resolved;
      const here = join(this.root, resolved);
      const status = await stat(here).catch((error: unknown) => {
        if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') throw error;
      });
      if (!status) return { type: 'absent', realPath };
      const common = { realPath, mode: status.mode & 0o7777, modified: Math.floor(status.mtimeMs) };
      if (status.isDirectory()) {
        return { type: 'directory', ...common, entries: depth === 'list' ? (await readdir(here)).sort() : undefined };
      }
      if (!status.isFile()) return { type: status.isSocket() ? 'socket' : 'other', ...common };
      if (depth === 'read' && status.size > MAX_FILE_BYTES) return { type: 'unreadable', reason: 'larger than 4 MiB' };
      return { type: 'file', ...common, size: status.size, bytes: depth === 'read' ? await readFile(here) : undefined };
    } catch (error) {
      return { type: 'unreadable', reason: reasonOf(error) };
    }
  }

  async tail(path: string, bytes: number): Promise<Buffer | undefined> {
    try {
      const handle = await open(join(this.root, await resolveInside(this.root, path)));
      try {
        const position = Math.max(0, (await handle.stat()).size - bytes);
        const { buffer, bytesRead } = await handle.read({ buffer: Buffer.allocUnsafe(bytes), position });
        const read = buffer.subarray(0, bytesRead);
        return position ? read.subarray(read.indexOf('\n') + 1) : read;
      } finally {
        await handle.close();
      }
    } catch {
      return undefined;
    }
  }

  async run(argv: string[]): Promise<CommandRecord> {
    return (await import('./run.ts')).runCommand(argv);
  }

  async *journal(args: string[], onFailure: (reason: string) => void): AsyncGenerator<Buffer> {
    if (this.live) yield* (await import('./run.ts')).streamCommand(['journalctl', ...args], onFailure);
  }
}
