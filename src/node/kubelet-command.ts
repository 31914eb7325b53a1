import { parseEnvironmentFile } from '../syntax/environment-file.ts';
import { splitWords } from '../syntax/words.ts';
import { distribution } from './distribution.ts';
import { parseFlags, type Flag } from './flags.ts';
import { fact } from './node.ts';
import { readUnit, type Unit } from './systemd-unit.ts';

export const kubeletUnit = fact((node): Unit => {
  const units = distribution(node).kubeletUnits.map((name) => readUnit(node, name));
  return units.find(({ files }) => files.length) ?? units[0] ?? readUnit(node, 'kubelet');
});

export interface KubeletCommand {
  binary?: string;
  flags: Flag[];
  /** The unit that passes the flags was read. Otherwise they come from the distribution's usual files. */
  known: boolean;
}

export const kubeletCommand = fact((node): KubeletCommand => {
  const { command } = kubeletUnit(node);
  const binary = command.map(({ text }) => text.replace(/^[-@+!:]+/, '')).find((text) => /^\/.*\/kubelet$/.test(text));
  const flags = parseFlags(command);
  // The packaged unit alone passes no flag, so partial evidence may just lack its drop-in.
  if (flags.length || (command.length && node.snapshot.complete)) return { binary, flags, known: true };
  const files = distribution(node).environmentFiles.flatMap((path) => node.files.read(path) ?? []);
  const words = files.flatMap((file) => [...parseEnvironmentFile(file).values()].flatMap(splitWords));
  return { binary, flags: parseFlags(words), known: false };
});
