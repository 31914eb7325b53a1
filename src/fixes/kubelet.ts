/** Steps that change the kubelet's settings in the layer that wins, and bring it back. */
import { distribution } from '../node/distribution.ts';
import { removeFlag, replaceFlag, type Flag } from '../node/flags.ts';
import { kubeletCommand, kubeletUnit } from '../node/kubelet-command.ts';
import {
  gatesIn,
  kubeletConfig,
  kubeletGate,
  kubeletGates,
  kubeletSetting,
  type SettingName,
} from '../node/kubelet-settings.ts';
import type { Node } from '../node/node.ts';
import { removeYaml, setYaml } from '../syntax/yaml-edit.ts';
import { byHand, edit, note, patch, restart, run, type Fix, type Step } from './fix.ts';
import { sedPattern } from './sed.ts';
import { sh, type Shell } from './shell.ts';

type Scalar = string | number | boolean;

export function setKubeletSetting(node: Node, name: SettingName, value: Scalar): Step[] {
  const setting = kubeletSetting(node, name);
  if (setting?.flag) return [edit(setting.flag.file, [replaceFlag(setting.flag, String(value))])];
  const { path, main, layers } = kubeletConfig(node);
  // A drop-in's null hides the key in every file below it.
  const yaml = setting?.yaml ?? layers.findLast((layer) => layer.get(name.key) === null) ?? main;
  if (yaml && !yaml.problem) return [edit(yaml.file, setYaml(yaml, name.key, value))];
  const [key, ...below] = name.key;
  if (path && !main && !below.length)
    return [patch(path, `$a ${key}: ${JSON.stringify(value)}`, `/^${sedPattern(String(key))}:/d`)];
  if (!path && name.flag) return addKubeletFlag(node, `--${name.flag}=${value}`);
  return [byHand(`Set ${name.key.join('.')} to ${value} in ${path ?? "the kubelet's config"}.`)];
}

export function addKubeletFlag(node: Node, text: string): Step[] {
  const [program] = kubeletUnit(node).command;
  const end = program?.offsets.at(-1);
  if (!program || end === undefined) return [byHand(`Add ${text} to the kubelet's command line.`)];
  return [edit(program.file, [{ start: end + 1, end: end + 1, text: ` ${text}` }])];
}

/** Removes every use of a flag; none if it is not among the flags that were read. */
export function removeKubeletFlag(node: Node, name: string): Step[] {
  const flags = kubeletCommand(node).flags.filter((flag) => flag.name === name);
  return flags.map((flag) => edit(flag.file, [removeFlag(flag)]));
}

export function setKubeletGate(node: Node, name: string, enabled: boolean): Step[] {
  const flag = kubeletGate(node, name)?.flag;
  if (!flag) return setKubeletSetting(node, { key: ['featureGates', name] }, enabled);
  return [
    withGates(
      flag,
      gatesIn(flag.value).map(([other, value]) => [other, other === name ? String(enabled) : value]),
    ),
  ];
}

/** Removes these gates from every layer. */
export function removeKubeletGates(node: Node, names: string[]): Step[] {
  const mentions = kubeletGates(node).filter(({ name }) => names.includes(name));
  const files = new Set(mentions.flatMap(({ yaml }) => yaml ?? []));
  const flags = new Set(mentions.flatMap(({ flag }) => flag ?? []));
  return [
    ...[...files].map((yaml) =>
      edit(
        yaml.file,
        removeYaml(
          yaml,
          names.map((name) => ['featureGates', name]),
        ),
      ),
    ),
    ...[...flags].map((flag) =>
      withGates(
        flag,
        gatesIn(flag.value).filter(([name]) => !names.includes(name)),
      ),
    ),
  ];
}

function withGates(flag: Flag, gates: string[][]): Step {
  const value = gates.map((pair) => pair.join('=')).join(',');
  return edit(flag.file, [value ? replaceFlag(flag, value) : removeFlag(flag)]);
}

export function restartKubelet(node: Node): Step {
  return restart(kubeletUnit(node).name);
}

/** `systemctl is-active` also says yes between two crashes, so the check waits and asks the kubelet itself. */
export function kubeletIsUp(node: Node): Shell[] {
  const port = Number(kubeletSetting(node, { key: ['healthzPort'], flag: 'healthz-port' })?.value ?? 10248);
  const active = sh`systemctl is-active ${kubeletUnit(node).name}`;
  return [port ? sh`sleep 20; curl -f --noproxy '*' ${`127.0.0.1:${port}/healthz`}` : sh`sleep 20; ${active}`];
}

/** The change at the source from which the kubelet's config is generated, so that the next upgrade keeps it. */
export function keepKubeletSetting(node: Node, name: SettingName, value: Scalar): Fix[] {
  if (distribution(node).id !== 'kubeadm') return [];
  const line = `${name.key.join('.')}: ${value}`;
  const configMap = sh`kubectl -n kube-system`;
  return [
    {
      title: 'Set it in the kubelet-config ConfigMap too, or kubeadm upgrade undoes it',
      risk: 'manual',
      steps: [
        note(`Once the API server answers, put "${line}" under data.kubelet. It then applies to every node.`),
        run(sh`${configMap} edit configmap kubelet-config`),
      ],
      verify: [sh`${configMap} get configmap kubelet-config -o yaml | grep -F ${`${name.key.at(-1)}: ${value}`}`],
    },
  ];
}
