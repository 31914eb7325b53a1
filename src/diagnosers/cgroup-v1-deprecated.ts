import { FAIL_CGROUP_V1 } from '../fixes/cgroup-v1.ts';
import { moveToCgroupV2, showWayToV2 } from '../fixes/cgroup-v2.ts';
import { cgroupMode, type CgroupMode } from '../node/cgroup.ts';
import { kubeletSetting } from '../node/kubelet-settings.ts';
import { CGROUP_V1_REFUSED_FROM, FAIL_CGROUP_V1_FROM } from '../releases/cgroups.ts';
import { defineOutlook } from './shared/upgrade.ts';

export const cgroupV1Deprecated = defineOutlook<CgroupMode>({
  id: 'cgroup-v1-deprecated',
  title: 'The host uses cgroup v1, which a release after the target refuses',

  find(node) {
    const cgroup = cgroupMode(node);
    const warns = node.target >= FAIL_CGROUP_V1_FROM && node.target < CGROUP_V1_REFUSED_FROM;
    return warns && cgroup && cgroup.mode !== 'v2' && !kubeletSetting(node, FAIL_CGROUP_V1) ? [cgroup] : [];
  },

  cite: ({ citation }) => citation,

  assess: (node) => ({
    summary: `This host uses cgroup v1. Kubelet 1.${node.target} will only warn, but 1.${CGROUP_V1_REFUSED_FROM} will refuse to start. ${showWayToV2(node)}`,
    fixes: [moveToCgroupV2(node)],
  }),

  manual: {
    what: `From 1.31 to 1.34 the kubelet only warns on a cgroup v1 or hybrid host. From 1.35 it exits, unless failCgroupV1 is false.`,
    fix: `Move the host to cgroup v2 before 1.35: with a boot argument, or with a new OS where the kernel is older than 4.15 or
      systemd has no unified hierarchy.`,
  },
});
