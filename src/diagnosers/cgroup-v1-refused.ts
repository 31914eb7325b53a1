import { allowV1Ahead, FAIL_CGROUP_V1 } from '../fixes/cgroup-v1.ts';
import { moveToCgroupV2, showWayToV2 } from '../fixes/cgroup-v2.ts';
import { byHand, type Fix, type Step } from '../fixes/fix.ts';
import { keepKubeletSetting, kubeletIsUp, restartKubelet, setKubeletSetting } from '../fixes/kubelet.ts';
import { sh } from '../fixes/shell.ts';
import { cgroupMode } from '../node/cgroup.ts';
import { kubeletSetting, settingsAreKnown } from '../node/kubelet-settings.ts';
import { kubeletMinor } from '../node/kubelet-version.ts';
import type { Node } from '../node/node.ts';
import { CGROUP_V1_REFUSED_FROM, FAIL_CGROUP_V1_FROM } from '../releases/cgroups.ts';
import { asBoolean } from '../syntax/values.ts';
import { ACQUITTED, defineCause, type FaultSignal } from './diagnoser.ts';
import { kubeadmWaitsForKubelet } from './kubelet-not-running.ts';
import { STAGE } from './stage.ts';

const kubeadmRefuses: FaultSignal = {
  anchors: ['cgroups v1 support is deprecated'],
  pattern: /\[ERROR SystemVerification\]/,
  fatal: true,
};

/** With the check skipped, kubeadm only warns, and then waits in vain for the kubelet. */
const kubeadmWarns: FaultSignal = {
  anchors: ['cgroups v1 support is deprecated'],
  pattern: /\[WARNING SystemVerification\]/,
  confidence: 'medium',
  startupNoise: true,
};
/** k0s checks the host itself, before any kubelet. */
const k0sRefuses: FaultSignal = { anchors: ['cgroup v1 is not supported'], unless: /level=warn/, fatal: true };

export const cgroupV1Refused = defineCause<true>({
  id: 'cgroup-v1-refused',
  title: 'The kubelet or kubeadm refuses a cgroup v1 host',
  stage: STAGE.configValues,
  signals: [
    { anchors: ['configured to not run on a host using cgroup v1'], fatal: true },
    kubeadmRefuses,
    kubeadmWarns,
    k0sRefuses,
  ],
  explains: [],

  check(node) {
    const cgroup = cgroupMode(node);
    if (cgroup?.mode === 'v2') return ACQUITTED;
    const setting = kubeletSetting(node, FAIL_CGROUP_V1);
    const refuses = asBoolean(setting?.value);
    // kubeadm never reads the setting.
    const kubeadmLast = node.history.last(kubeadmRefuses, k0sRefuses);
    if (refuses === false) return kubeadmLast ? undefined : ACQUITTED;
    const minor = kubeletMinor(node);
    if (!cgroup || (minor ?? FAIL_CGROUP_V1_FROM) < FAIL_CGROUP_V1_FROM) return undefined;
    if (setting && refuses) return { found: true, details: true, evidence: [setting.citation, cgroup.citation] };
    // A kubelet that runs shows an override that the files lack. Ahead of an upgrade, nothing does.
    const known = settingsAreKnown(node);
    if (setting || (minor ?? 0) < CGROUP_V1_REFUSED_FROM || (!known && node.target === undefined)) return undefined;
    return { found: true, details: true, evidence: [cgroup.citation], confidence: known ? 'high' : 'medium' };
  },

  assess({ node, streaks, details }) {
    const onlyWarned = streaks.every(({ last }) => last.signal === kubeadmWarns);
    const waited = streaks[0] && node.history.after(streaks[0].last, kubeadmWaitsForKubelet);
    if (onlyWarned && !details && !waited) return undefined;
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
    if (streaks.some(({ last }) => last.signal === k0sRefuses)) {
      const skip = byHand(
        'Add --ignore-pre-flight-checks to the k0s command in its unit, if that was its only rejection.',
      );
      const fix: Fix = {
        title: 'Let k0s and its kubelet accept cgroup v1',
        risk: 'manual',
        steps: [skip, ...allowV1(node)],
        verify: kubeletIsUp(node),
      };
      return { summary: `k0s refuses this host because it uses ${host}.`, fixes: [fix, ...later] };
    }
    const why = setting ? 'failCgroupV1 is true' : 'failCgroupV1 is on (the default from 1.35)';
    if (node.target !== undefined) {
      return {
        summary: `Kubelet 1.${node.target} will refuse to start: this host uses ${host}, and ${why}. ${showWayToV2(node)}`,
        fixes: [allowV1Ahead(node), ...later],
      };
    }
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
