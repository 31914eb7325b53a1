import { cgroupMode, CGROUP_V1_PATH } from '../../node/cgroup.ts';
import { DPKG_STATUS } from '../../node/kubelet-version.ts';
import type { Node } from '../../node/node.ts';
import type { Wants } from '../probe.ts';

const SCRIPT_FOLDERS = ['/usr/local/bin', '/usr/local/sbin', '/etc/cron.d', '/etc/cron.hourly', '/etc/cron.daily'];

/** What only a preflight needs. */
export function upgradeProbes(node: Node): Wants {
  const { files } = node;
  const onV1 = (cgroupMode(node)?.mode ?? 'v2') !== 'v2';
  const folders = SCRIPT_FOLDERS.filter((folder) => files.exists(folder));
  const looked = SCRIPT_FOLDERS.every((folder) => files.record(folder));
  return {
    read: [files.record('/proc/cmdline')?.type === 'absent' ? DPKG_STATUS : undefined],
    stat: onV1 ? SCRIPT_FOLDERS : [],
    // Only the matching path leaves an operator's script, which may hold anything.
    run: {
      'grep-cgroup-v1':
        onV1 && looked && folders.length
          ? [
              'find',
              ...folders,
              '-maxdepth',
              '1',
              '-type',
              'f',
              '-size',
              '-256k',
              '-exec',
              'sh',
              '-c',
              'grep -HnIoE "$0" "$@" || true',
              CGROUP_V1_PATH,
              '{}',
              '+',
            ]
          : undefined,
    },
  };
}
