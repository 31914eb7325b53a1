import { allowV1Ahead, FAIL_CGROUP_V1, isReplacedByKubeadm } from '../fixes/cgroup-v1.ts';
import { moveToCgroupV2, showWayToV2 } from '../fixes/cgroup-v2.ts';
import { keepKubeletSetting } from '../fixes/kubelet.ts';
import { manifestsOfKind, type Manifest } from '../manifests/manifests.ts';
import { cgroupMode } from '../node/cgroup.ts';
import { kubeletSetting } from '../node/kubelet-settings.ts';
import type { Node } from '../node/node.ts';
import { CGROUP_V1_REFUSED_FROM } from '../releases/cgroups.ts';
import { asBoolean, dig } from '../syntax/values.ts';
import { defineCause } from './diagnoser.ts';
import { STAGE } from './stage.ts';

export const cgroupV1OverrideActive = defineCause({
  id: 'cgroup-v1-override-active',
  title: 'failCgroupV1: false holds the node up, for now',
  stage: STAGE.upgrade,
  signals: [],
  explains: [],

  check(node) {
    const cgroup = cgroupMode(node);
    const setting = kubeletSetting(node, FAIL_CGROUP_V1);
    if (!cgroup || cgroup.mode === 'v2' || !setting || asBoolean(setting.value) !== false) return undefined;
    return { found: true, details: undefined, evidence: [setting.citation, cgroup.citation] };
  },

  assess({ node }) {
    const move = moveToCgroupV2(node);
    const held = `This host uses cgroup v1, which failCgroupV1: false allows for now; 1.38 may drop v1. ${showWayToV2(node)}`;
    const shared = clusterConfig(node);
    const isShared = shared && dig(shared.data, FAIL_CGROUP_V1.key) === false;
    if (!isReplacedByKubeadm(node) || isShared) return { summary: held, fixes: [move], advisory: true };
    const keep = keepKubeletSetting(node, FAIL_CGROUP_V1, false);
    if ((node.target ?? 0) < CGROUP_V1_REFUSED_FROM)
      return {
        summary: `${held} kubeadm upgrade overwrites a setting that is only local.`,
        fixes: [...keep, move],
        advisory: true,
      };
    const overwrite = `kubeadm upgrade will overwrite failCgroupV1: false, and kubelet 1.${node.target} will refuse this cgroup v1 host`;
    return {
      summary: shared
        ? `${overwrite}: the kubelet-config ConfigMap lacks the setting. ${showWayToV2(node)}`
        : `Unless the kubelet-config ConfigMap has it too (--cluster checks), ${overwrite}. ${showWayToV2(node)}`,
      fixes: [allowV1Ahead(node), ...keep, move],
      advisory: !shared,
    };
  },

  manual: {
    what: `The node runs on cgroup v1, and from 1.35 only because failCgroupV1 is false. kubeadm upgrade replaces
      /var/lib/kubelet/config.yaml from the kubelet-config ConfigMap, so a setting that exists only there is lost, and the new
      kubelet exits. 1.38 is the earliest release that may drop v1 altogether.`,
    fix: `Put the setting in the ConfigMap, or in a flag or drop-in, which kubeadm leaves alone. Then move the host to cgroup v2,
      and remove the override.`,
  },
});

/** What kubeadm writes to every node, if a dump has it. */
function clusterConfig(node: Node): Manifest | undefined {
  return manifestsOfKind(node, 'KubeletConfiguration').findLast(
    ({ source }) => source.embedding?.destination === 'kubelet',
  );
}
