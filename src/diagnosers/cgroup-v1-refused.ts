import { moveToCgroupV2 } from '../fixes/cgroup-v2.ts';
import { byHand, type Fix, type Step } from '../fixes/fix.ts';
import { keepKubeletSetting, kubeletIsUp, restartKubelet, setKubeletSetting } from '../fixes/kubelet.ts';
import { sh } from '../fixes/shell.ts';
import { cgroupMode } from '../node/cgroup.ts';
import { kubeletSetting, settingsAreKnown, type SettingName } from '../node/kubelet-settings.ts';
import { kubeletMinor } from '../node/kubelet-version.ts';
import type { Node } from '../node/node.ts';
import { asBoolean } from '../syntax/values.ts';
import { ACQUITTED, defineCause, type FaultSignal } from './diagnoser.ts';
import { STAGE } from './stage.ts';

export const FAIL_CGROUP_V1: SettingName = { key: ['failCgroupV1'], flag: 'fail-cgroupv1' };
const KNOWN_FROM = 31;
const DEFAULT_FROM = 35;

const kubeadmRefuses: FaultSignal = {
  anchors: ['cgroups v1 support is deprecated'],
  pattern: /\[ERROR SystemVerification\]/,
  fatal: true,
};

export const cgroupV1Refused = defineCause({
  id: 'cgroup-v1-refused',
  title: 'The kubelet or kubeadm refuses a cgroup v1 host',
  stage: STAGE.configValues,
  signals: [{ anchors: ['configured to not run on a host using cgroup v1'], fatal: true }, kubeadmRefuses],
  explains: [],

  check(node) {
    const cgroup = cgroupMode(node);
    if (cgroup?.mode === 'v2') return ACQUITTED;
    const setting = kubeletSetting(node, FAIL_CGROUP_V1);
    const refuses = asBoolean(setting?.value);
    // kubeadm never reads the setting.
    const kubeadmLast = node.history.last(kubeadmRefuses);
    if (refuses === false) return kubeadmLast ? undefined : ACQUITTED;
    const minor = kubeletMinor(node);
    if (!cgroup || (minor ?? KNOWN_FROM) < KNOWN_FROM) return undefined;
    if (setting && refuses) return { found: true, details: undefined, evidence: [setting.citation, cgroup.citation] };
    const byDefault = !setting && settingsAreKnown(node) && (minor ?? 0) >= DEFAULT_FROM;
    return byDefault ? { found: true, details: undefined, evidence: [cgroup.citation] } : undefined;
  },

  assess({ node, streaks }) {
    const host = cgroupMode(node)?.mode === 'hybrid' ? 'hybrid cgroups, which count as v1' : 'cgroup v1';
    const setting = kubeletSetting(node, FAIL_CGROUP_V1);
    const stopGap = asBoolean(setting?.value) === false ? [] : allowV1(node);
    const later = [...keepKubeletSetting(node, FAIL_CGROUP_V1, false), moveToCgroupV2(node)];
    if (streaks.length && streaks.every(({ last }) => last.signal === kubeadmRefuses)) {
      const again = byHand(
        'Run the kubeadm command again with --ignore-preflight-errors=SystemVerification, if that was its only error.',
      );
      const fix: Fix = {
        title: 'Let the kubelet and kubeadm accept cgroup v1',
        risk: 'manual',
        steps: [byHand('Set failCgroupV1: false in the KubeletConfiguration that kubeadm uses.'), again],
        verify: kubeletIsUp(node),
      };
      return { summary: `kubeadm refuses this host because it uses ${host}.`, fixes: [fix, ...later] };
    }
    const why = setting ? 'failCgroupV1 is true' : 'failCgroupV1 is on (the default from 1.35)';
    return {
      summary: `The kubelet refuses to start: this host uses ${host}, and ${why}.`,
      fixes: [
        {
          title: 'Allow cgroup v1 for now; do not reboot first',
          risk: 'safe',
          steps: stopGap,
          verify: kubeletIsUp(node),
        },
        ...later,
      ],
      settle: sh`stat -fc %T /sys/fs/cgroup; kubelet --version`,
    };
  },

  manual: {
    what: `From Kubernetes 1.35, failCgroupV1 is true by default, and the kubelet exits while it validates its settings on any
      host where /sys/fs/cgroup is not cgroup2fs. A hybrid host counts as v1. The setting exists from 1.31, and
      --fail-cgroupv1 beats a drop-in, which beats the config file. Running containers survive, but nothing restarts them.

      kubeadm has a check of its own, SystemVerification, which never reads the setting.`,
    fix: `Set failCgroupV1 to false in the layer that wins, and restart the kubelet. Then set it where the config is generated
      from: kubeadm upgrade overwrites the local file from the kubelet-config ConfigMap. The cure is cgroup v2, since
      1.38 is the earliest release that may drop v1 altogether.`,
    avoid: `Do not reboot while the kubelet cannot start: every pod stays down, etcd and the API server included. Do not append
      the key with echo: it fuses with a last line that has no newline, breaks a JSON config, and loses to a flag or drop-in.`,
  },
});

function allowV1(node: Node): Step[] {
  return [...setKubeletSetting(node, FAIL_CGROUP_V1, false), restartKubelet(node)];
}
