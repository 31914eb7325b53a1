/** The EKS log collector, and the node monitoring agent's bundle. */
import { below, type Layout } from '../input/layout.ts';
import type { Snapshot } from '../snapshot.ts';
import { dfTable, mainRoutes, mountTable, unitFiles } from './convert.ts';
import { CONTAINER_LOG, path, POD_LOG, SYSLOG } from './host.ts';

export const EKS: Layout = {
  marker: below(/(?:kernel\/dmesg\.(?:human\.)?current|system\/instance-id\.txt|kubelet\/kubelet_service\.txt)$/),
  rows: [
    [path('(?:kubelet/kubelet\\.log|containerd/containerd-log\\.txt|docker/docker\\.log)'), { log: '$&' }],
    [path('(?:kernel/dmesg\\.human\\.current|nodeadm/nodeadm-[\\w-]+\\.log)'), { log: '$&' }],
    [path(`var_log/${SYSLOG}`), { log: '$&' }],
    [path(`var_log/(?:pods/)?(${POD_LOG})`), { log: '/var/log/pods/$1' }],
    [path(`var_log/(${CONTAINER_LOG})`), { log: '/var/log/containers/$1' }],
    [path('kubelet/(config\\.json(?:\\.d/.+)?|kubelet-config\\.json)'), { file: '/etc/kubernetes/kubelet/$1' }],
    [path('kubelet/kubelet_service\\.txt'), { spread: unitFiles }],
    [path('cni/(?!cni-configuration-variables)([^/]+)'), { file: '/etc/cni/net.d/$1' }],
    [path('storage/mounts\\.txt'), { spread: mountsAndSpace }],
    [path('storage/inodes\\.txt'), { command: 'df-Pi', convert: dfTable }],
    [path('storage/fstab\\.txt'), { file: '/etc/fstab' }],
    [path('kernel/dmesg\\.current'), { command: 'dmesg' }],
    [path('networking/iproute\\.txt'), { command: 'ip-route', convert: mainRoutes }],
    [path('networking/resolv\\.conf'), { file: '/etc/resolv.conf' }],
  ],
};

function mountsAndSpace(text: string, { files, commands }: Snapshot): void {
  files.set('/proc/mounts', { type: 'file', bytes: Buffer.from(mountTable(text)) });
  commands.set('df-P', { bytes: Buffer.from(dfTable(text)) });
}
