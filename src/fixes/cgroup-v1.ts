/** Keeps cgroup v1 allowed through an upgrade. */
import { distribution } from '../node/distribution.ts';
import { kubeletUnit } from '../node/kubelet-command.ts';
import { kubeletConfig, kubeletSetting, type SettingName } from '../node/kubelet-settings.ts';
import type { Node } from '../node/node.ts';
import { installedMinor } from '../node/upgrade.ts';
import { FAIL_CGROUP_V1_FROM } from '../releases/cgroups.ts';
import { parseEnvironmentFile } from '../syntax/environment-file.ts';
import { byHand, edit, note, write, type Fix, type Step } from './fix.ts';
import { kubeletIsUp, restartKubelet, setKubeletSetting } from './kubelet.ts';

export const FAIL_CGROUP_V1: SettingName = { key: ['failCgroupV1'], flag: 'fail-cgroupv1' };
const FLAG = `--${FAIL_CGROUP_V1.flag}=false`;
const EXTRA_ARGS = 'KUBELET_EXTRA_ARGS';

/** Whether the setting stands, or would go, in the file that `kubeadm upgrade` replaces from the ConfigMap. */
export function isReplacedByKubeadm(node: Node): boolean {
  const setting = kubeletSetting(node, FAIL_CGROUP_V1);
  return (
    distribution(node).id === 'kubeadm' && (!setting || (!!setting.yaml && setting.yaml === kubeletConfig(node).main))
  );
}

export function allowV1Ahead(node: Node): Fix {
  const fix = (title: string, steps: Step[]): Fix => ({ title, risk: 'safe', steps, verify: kubeletIsUp(node) });
  if ((installedMinor(node) ?? 0) < FAIL_CGROUP_V1_FROM) {
    return fix(`Allow cgroup v1 once the node runs 1.${FAIL_CGROUP_V1_FROM} or later`, [
      byHand(
        `Kubelets before 1.${FAIL_CGROUP_V1_FROM} have no failCgroupV1, and exit on its flag. From then on, and before 1.35, set it to false; or move to cgroup v2 now.`,
      ),
    ]);
  }
  const kubeadm = isReplacedByKubeadm(node);
  const flag = kubeadm ? extraArgument(node) : undefined;
  const overwritten = 'kubeadm upgrade replaces the config file';
  const steps = flag
    ? [note(`This is "failCgroupV1: false" as a flag, because ${overwritten}.`), flag]
    : [
        ...(kubeadm ? [byHand(`Put "failCgroupV1: false" in the kubelet-config ConfigMap too: ${overwritten}.`)] : []),
        ...setKubeletSetting(node, FAIL_CGROUP_V1, false),
      ];
  return fix('Allow cgroup v1 for now', [...steps, restartKubelet(node)]);
}

/** The operator's own file, which neither kubeadm nor a new package replaces. */
function extraArgument(node: Node): Step | undefined {
  const unit = kubeletUnit(node);
  const path = unit.environmentFiles.findLast((one) => /^\/etc\/(?:default|sysconfig)\/kubelet$/.test(one));
  if (!path || !unit.values('ExecStart').some(({ text }) => text.includes(`$${EXTRA_ARGS}`))) return undefined;
  const file = node.files.read(path);
  const given = unit.environment.get(EXTRA_ARGS);
  const [start] = given?.offsets ?? [];
  // A value in this file would hide one that the unit sets elsewhere.
  if (given && start !== undefined)
    return given.file.path === path ? edit(given.file, [{ start, end: start, text: `${FLAG} ` }]) : undefined;
  const line = `${EXTRA_ARGS}=${FLAG}`;
  if (!file) return node.files.exists(path) === false ? write(path, [line]) : undefined;
  if (!parseEnvironmentFile(file).has(EXTRA_ARGS)) return edit(file, [file.append([line])]);
  const empty = file.lines.findLastIndex((text) => text.trimStart().startsWith(EXTRA_ARGS)) + 1;
  return edit(file, [file.replaceOn(empty, file.cite(empty).text, line)]);
}
