import { join } from 'node:path/posix';
import picomatch from 'picomatch/posix.js';

/** How deep `**` goes. Links can make a folder contain itself. */
const MAX_DEPTH = 8;

/** The paths that a glob pattern names. A part without a wildcard is taken as it is, whether or not it exists. */
export async function expandPattern(pattern: string, list: (folder: string) => Promise<string[]>): Promise<string[]> {
  const walk = async (folder: string, [part, ...rest]: string[], depth: number): Promise<string[]> => {
    if (part === undefined) return [folder];
    if (!/(?<!\\)[*?]/.test(part)) return walk(join(folder, part.replace(/\\(.)/g, '$1')), rest, depth);
    const names = await list(folder);
    const matches = names.length ? picomatch(part) : undefined;
    const children = names.filter((name) => matches?.(name)).map((name) => join(folder, name));
    if (part !== '**') return (await Promise.all(children.map((child) => walk(child, rest, depth)))).flat();
    const deeper = depth < MAX_DEPTH ? children.map((child) => walk(child, [part, ...rest], depth + 1)) : [];
    return (await Promise.all([walk(folder, rest, depth), ...deeper])).flat();
  };
  return (await Promise.all(alternatives(pattern).map((one) => walk('/', one.split('/').filter(Boolean), 0)))).flat();
}

function alternatives(pattern: string): string[] {
  const braces = /(?<!\\)\{([^{}]*)\}/.exec(pattern);
  if (!braces) return [pattern];
  const after = pattern.slice(braces.index + braces[0].length);
  return (braces[1] ?? '')
    .split(',')
    .flatMap((choice) => alternatives(pattern.slice(0, braces.index) + choice + after));
}
