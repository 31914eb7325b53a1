/** The kubelet's effective settings: flags over drop-ins over the config file. Defaults are the caller's, by version. */
import { resolve } from 'node:path/posix';
import type { Citation } from '../syntax/text-file.ts';
import { asBoolean, asRecord, asString, type KeyPath } from '../syntax/values.ts';
import { YamlFile } from '../syntax/yaml-file.ts';
import { distribution } from './distribution.ts';
import { literal } from './files.ts';
import { citeFlag, lastFlag, type Flag } from './flags.ts';
import { kubeletCommand } from './kubelet-command.ts';
import { fact, type Node } from './node.ts';

/** A setting's key in a KubeletConfiguration, and the flag that overrides it. */
export interface SettingName {
  key: KeyPath;
  flag?: string;
}

/** A value and the layer that gave it. */
export type Setting = { value: unknown; citation: Citation } & (
  { flag: Flag; yaml?: never } | { yaml: YamlFile; flag?: never }
);

export interface KubeletConfig {
  path?: string;
  dropInFolder?: string;
  main?: YamlFile;
  /** The config file, then the drop-ins: weakest first. */
  layers: YamlFile[];
}

export const kubeletConfig = fact((node): KubeletConfig => {
  const { flags, known } = kubeletCommand(node);
  const path = asString(lastFlag(flags, 'config')?.value) ?? (known ? undefined : distribution(node).kubeletConfig);
  const dropInFolder = asString(lastFlag(flags, 'config-dir')?.value);
  const file = path ? node.files.read(path) : undefined;
  const main = file && new YamlFile(file);
  const dropIns = dropInFolder ? node.files.readAll(dropInPattern(dropInFolder)) : [];
  // The kubelet walks the folder, so `a/z.conf` comes before `a.conf`.
  const walked = (name: string): string => name.replaceAll('/', '\0');
  dropIns.sort((a, b) => (walked(a.path) < walked(b.path) ? -1 : 1));
  return {
    path,
    dropInFolder,
    main,
    layers: [...(main ? [main] : []), ...dropIns.map((dropIn) => new YamlFile(dropIn))],
  };
});

export function dropInPattern(folder: string): string {
  return `${literal(folder)}/**/*.conf`;
}

/** Whether a setting that no layer names really has its default: every layer was read. */
export function settingsAreKnown(node: Node): boolean {
  const { path, main, layers } = kubeletConfig(node);
  return (path ? !!main : kubeletCommand(node).known) && layers.every(({ problem }) => !problem);
}

/** Undefined where the default applies, or the files are not in the evidence. */
export function kubeletSetting(node: Node, { key, flag: flagName }: SettingName): Setting | undefined {
  const flag = flagName ? lastFlag(kubeletCommand(node).flags, flagName) : undefined;
  if (flag) return { value: flag.value, citation: citeFlag(flag), flag };
  for (const yaml of kubeletConfig(node).layers.toReversed()) {
    // In a merge patch, null deletes the key and all below it.
    if (key.some((_, depth) => yaml.get(key.slice(0, depth + 1)) === null)) return undefined;
    const value = yaml.get(key);
    if (value !== undefined) return { value, citation: yaml.cite(key), yaml };
  }
  return undefined;
}

/** A setting that names a file. In a config file, a relative path starts at that file's folder. */
export function kubeletPath(node: Node, name: SettingName): string | undefined {
  const setting = kubeletSetting(node, name);
  const path = asString(setting?.value);
  return path && resolve(setting?.yaml ? `${setting.yaml.file.path}/..` : '/', path);
}

export type Gate = Setting & { name: string; enabled: boolean | undefined };

/** Every mention of a feature gate, weakest first. An unknown name is fatal in any layer. */
export const kubeletGates = fact((node): Gate[] => [
  ...kubeletConfig(node).layers.flatMap((yaml) =>
    Object.entries(asRecord(yaml.get(['featureGates'])))
      .filter(([, value]) => value !== null)
      .map(([name, value]): Gate => ({
        name,
        value,
        enabled: asBoolean(value),
        citation: yaml.cite(['featureGates', name]),
        yaml,
      })),
  ),
  ...kubeletCommand(node)
    .flags.filter(({ name }) => name === 'feature-gates')
    .flatMap((flag) =>
      gatesIn(flag.value).map(([name, value]): Gate => ({
        name,
        value,
        enabled: asBoolean(value),
        citation: citeFlag(flag),
        flag,
      })),
    ),
]);

export function kubeletGate(node: Node, name: string): Gate | undefined {
  return kubeletGates(node).findLast((gate) => gate.name === name);
}

/** The pairs of a `--feature-gates` value. */
export function gatesIn(list: string): [name: string, value: string][] {
  const pairs = list.split(',').map((pair) => pair.split('=').map((part) => part.trim()));
  return pairs.flatMap(([name, value = '']): [string, string][] => (name ? [[name, value]] : []));
}
