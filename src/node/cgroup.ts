import type { Citation } from '../syntax/text-file.ts';
import { mounts } from './mounts.ts';
import { fact } from './node.ts';

export interface CgroupMode {
  /** Hybrid is v1 with a v2 tree beside it. The kubelet counts it as v1. */
  mode: 'v1' | 'hybrid' | 'v2';
  citation: Citation;
}

const ROOT = '/sys/fs/cgroup';

/** A host is v2 only if `/sys/fs/cgroup` itself is a cgroup2 file system. */
export const cgroupMode = fact((node): CgroupMode | undefined => {
  const at = (point: string): ReturnType<typeof mounts>[number] | undefined =>
    mounts(node).findLast((mount) => mount.point === point);
  const legacy = at(`${ROOT}/unified`)?.type === 'cgroup2' ? 'hybrid' : 'v1';
  const mount = at(ROOT) ?? mounts(node).find(({ type }) => type === 'cgroup');
  if (mount) return { mode: mount.type === 'cgroup2' ? 'v2' : legacy, citation: mount.citation };
  const stat = node.files.output('stat-cgroup')?.find(/^(?:cgroup2fs|tmpfs)\s*$/);
  if (stat) return { mode: stat.text === 'cgroup2fs' ? 'v2' : legacy, citation: stat };
  const controllers = node.files.read(`${ROOT}/cgroup.controllers`);
  return controllers && { mode: 'v2', citation: controllers.cite(1) };
});

/** An extended regular expression for a controller's folder, which cgroup v2 does not have. */
export const CGROUP_V1_PATH = `${ROOT}/(memory|cpu|cpuacct|cpu,cpuacct|cpuset|blkio|pids|devices|freezer)/`;
