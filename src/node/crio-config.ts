import { TomlFile } from '../syntax/toml-file.ts';
import type { KeyPath } from '../syntax/values.ts';
import type { TomlSetting } from './containerd-config.ts';
import { fact, type Node } from './node.ts';

/** CRI-O reads every file in its drop-in folder, whatever its name. */
export const CRIO_FILES = ['/etc/crio/crio.conf', '/etc/crio/crio.conf.d/**/*'];

/** Weakest first. */
export const crioConfig = fact((node): TomlFile[] =>
  CRIO_FILES.flatMap((pattern) => node.files.readAll(pattern)).map((file) => new TomlFile(file)),
);

export function crioSetting(node: Node, path: KeyPath): TomlSetting | undefined {
  const toml = crioConfig(node).findLast((layer) => layer.get(path) !== undefined);
  return toml && { toml, path, value: toml.get(path) };
}
