import { lstat, readlink } from 'node:fs/promises';
import { dirname, join } from 'node:path/posix';

const MAX_LINKS = 40;

/** Follows symbolic links as a process whose root is `root` would. The result is a path on the node, and may not exist. */
export async function resolveInside(root: string, path: string): Promise<string> {
  const pending = path.split('/');
  let resolved = '/';
  let links = 0;
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = name === '..' ? dirname(resolved) : join(resolved, name);
    const status = await lstat(join(root, next)).catch(() => undefined);
    if (!status?.isSymbolicLink()) resolved = next;
    else if (++links > MAX_LINKS) throw new Error('too many levels of symbolic links');
    else {
      const target = await readlink(join(root, next));
      if (target.startsWith('/')) resolved = '/';
      pending.unshift(...target.split('/'));
    }
  }
  return resolved;
}
