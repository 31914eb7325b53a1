/** `microk8s inspect` */
import { SNAP } from '../../node/distribution-table.ts';
import { below, type Layout } from '../input/layout.ts';
import { dfTable, mainRoutes, tcpListeners } from './convert.ts';
import { path } from './host.ts';

export const MICROK8S: Layout = {
  marker: below(/(?:snap\.)?microk8s\.daemon-[\w-]+\/journal\.log$/),
  rows: [
    [
      path('(?:snap\\.)?microk8s\\.daemon-(?:kubelite|kubelet|containerd|k8s-dqlite|etcd|apiserver)/journal\\.log'),
      { log: '$&' },
    ],
    [path('args/(?:kubelet|containerd[^/]*|cni-network/[^/]+)'), { file: `${SNAP.SNAP_DATA}/$&` }],
    [path('apparmor/dmesg'), { command: 'dmesg' }],
    [path('sys/disk_usage'), { command: 'df-P', convert: dfTable }],
    [path('network/ip-route'), { command: 'ip-route', convert: mainRoutes }],
    [path('network/ss'), { command: 'ss-ltnp', convert: tcpListeners }],
  ],
};
