/** Rancher's log collector. The folder k3s, rke2, rke or kubeadm tells the distribution. */
import { below, type Layout } from '../input/layout.ts';
import { dfTable, kubeletVersion, mainRoutes, mountTable, unlessEmpty } from './convert.ts';
import { AS_CONTAINER, CONTROL_PLANE, NODE_UNIT, path, POD_LOG, SYSLOG } from './host.ts';

export const RANCHER: Layout = {
  marker: below(/systeminfo\/(?:hostname|date|uname|ps|dmesg|dfh|mount|osrelease)$/),
  rows: [
    [path(`(?:journald/${NODE_UNIT}[^/]*|systeminfo/dmesg|systemlogs/${SYSLOG})`), { log: '$&' }],
    [path('rke2/agent-logs/kubelet\\.log'), { log: '/var/lib/rancher/rke2/agent/logs/kubelet.log' }],
    [path('(k3s|rke2)/containerd\\.log'), { log: '/var/lib/rancher/$1/agent/containerd/containerd.log' }],
    [path('(?:rke2/agent-logs/kubelet-[^/]+\\.log(?:\\.gz)?|rke/containerlogs/kubelet)'), { log: '$&' }],
    [path(`\\w+/podlogs/(${POD_LOG})`), { log: '/var/log/pods/$1' }],
    [path(`\\w+/(?:podlogs/kube-system-|containerlogs/)${CONTROL_PLANE}[^/]*`), AS_CONTAINER],
    [path('(k3s|rke2)/config\\.yaml'), { file: '/etc/rancher/$1/config.yaml', convert: unlessEmpty }],
    [path('rke2/(rke2-(?:server|agent)\\.service)'), { file: '/usr/local/lib/systemd/system/$1' }],
    [path('rke2/pod-manifests/([^/]+)'), { file: '/var/lib/rancher/rke2/agent/pod-manifests/$1' }],
    [path('(?:k3s|rke2)/version'), { command: 'kubelet-version', convert: kubeletVersion }],
    [path('rke2/crictl/containerd-version'), { command: 'containerd-version' }],
    [path('networking/cni/([^/]+)'), { file: '/etc/cni/net.d/$1' }],
    [path('networking/iproute'), { command: 'ip-route', convert: mainRoutes }],
    [path('systeminfo/mount'), { file: '/proc/mounts', convert: mountTable }],
    [path('systeminfo/dfh'), { command: 'df-P', convert: dfTable }],
    [path('systeminfo/dfi'), { command: 'df-Pi', convert: dfTable }],
    [path('systeminfo/osrelease'), { file: '/etc/os-release' }],
    [path('systeminfo/hostname'), { file: '/proc/sys/kernel/hostname' }],
    [path('systeminfo/etchosts'), { file: '/etc/hosts' }],
    [path('systeminfo/etcresolvconf'), { file: '/etc/resolv.conf' }],
    [path('systeminfo/(file-nr|file-max)'), { file: '/proc/sys/fs/$1' }],
  ],
};
