import type { TextFile } from '../syntax/text-file.ts';
import type { Node } from './node.ts';

export const MODPROBE_FILES = '/etc/modprobe.d/*.conf';

/** Loaded, or a file system that is built in. Undefined where /proc is not in the evidence. */
export function moduleIsPresent({ files }: Node, name: string): boolean | undefined {
  const lists = ['/proc/modules', '/proc/filesystems'].flatMap((path) => files.read(path) ?? []);
  return lists.length ? lists.some((list) => list.find(new RegExp(`^${name} |\\t${name}$`))) : undefined;
}

/** The `install NAME /bin/false` lines of hardening guides. `blacklist` stops only the loading by alias. */
export function moduleBans({ files }: Node, name: string): { file: TextFile; line: number }[] {
  const ban = new RegExp(String.raw`^\s*install\s+${name.replaceAll('_', '[_-]')}\s+\S*/(?:false|true)\b`);
  return files
    .readAll(MODPROBE_FILES)
    .flatMap((file) => file.lines.flatMap((text, index) => (ban.test(text) ? { file, line: index + 1 } : [])));
}
