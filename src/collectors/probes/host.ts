import { MOUNT_TABLES } from '../../node/mounts.ts';
import type { Node } from '../../node/node.ts';
import type { Wants } from '../probe.ts';

export function hostProbes({ files }: Node): Wants {
  const [preferred = '', fallback] = MOUNT_TABLES;
  return {
    read: [
      '/etc/{os-release,hostname}',
      '/usr/lib/os-release',
      '/etc/default/{grub,grub.d/*.cfg}',
      '/proc/{cmdline,version,cgroups,sys/kernel/hostname}',
      '/sys/fs/cgroup/cgroup.controllers',
      preferred,
      files.record(preferred) && !files.read(preferred) ? fallback : undefined,
    ],
    run: { 'stat-cgroup': ['stat', '-fc', '%T', '/sys/fs/cgroup'] },
  };
}
