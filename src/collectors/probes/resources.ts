import { literal } from '../../node/files.ts';
import type { Node } from '../../node/node.ts';
import { dataFolders, MAPPER_NAMES } from '../../node/storage.ts';
import type { Wants } from '../probe.ts';

export function resourceProbes(node: Node): Wants {
  const folders = dataFolders(node);
  const looked = folders.every((folder) => node.files.record(folder));
  const present = looked ? folders.filter((folder) => node.files.record(folder)?.type === 'directory') : [];
  // Bare `df` asks every mount, and waits for ever on a dead NFS server.
  const df = (flags: string): string[] | undefined => (present.length ? ['df', flags, ...present] : undefined);
  return {
    stat: folders.map(literal),
    read: [
      '/proc/{meminfo,loadavg}',
      '/proc/sys/kernel/{pid_max,threads-max,keys/root_maxkeys,keys/maxkeys,keys/maxbytes}',
      '/proc/sys/fs/{file-nr,file-max,inotify/max_user_instances,inotify/max_user_watches}',
      '/proc/sys/net/netfilter/nf_conntrack_{count,max}',
      MAPPER_NAMES,
    ],
    run: {
      'df-P': df('-Pk'),
      'df-Pi': df('-Pi'),
      // The journal cannot record that its own file system went read-only.
      'dmesg-ext4': ['sh', '-c', 'dmesg | grep -F EXT4-fs | tail -n 200'],
    },
  };
}
