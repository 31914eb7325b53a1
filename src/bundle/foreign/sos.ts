/**
 * `sos report`. Files keep their paths; output is named after its command. Its `date` is not taken for the time of the
 * capture: the logs may be read many minutes later, and their last lines would seem to come from the future.
 */
import { below, type Layout } from '../input/layout.ts';
import type { Snapshot } from '../snapshot.ts';
import { briefAddresses, dfTable, mainRoutes, mountTable, tcpListeners } from './convert.ts';
import { NODE_UNIT, path, POD_LOG, SYSLOG } from './host.ts';

const UNITS = '(?:etc|run|(?:usr/(?:local/)?)?lib)/systemd/system';
const RANCHER_AGENT = 'var/lib/rancher/(?:k3s|rke2)/agent';

const FILES = [
  'etc/(?:os-release|hostname|hosts|resolv\\.conf|fstab|modprobe\\.d/.+|docker/daemon\\.json)',
  'usr/lib/os-release|run/(?:systemd/resolve|NetworkManager|resolvconf)/[\\w-]*resolv\\.conf',
  `etc/(?:default|sysconfig)/(?:grub(?:\\.d/.+)?|${NODE_UNIT}[^/]*)`,
  'etc/(?:kubernetes/(?!static-pod-resources/|tmp/)|containerd/|crio/|cni/net\\.d/|rancher/|k0s/|eks/kubelet/|openshift/).+',
  `${UNITS}/(?:multi-user\\.target\\.wants/)?${NODE_UNIT}[^/]*\\.service(?:\\.d/[^/]+)?`,
  'var/lib/kubelet/(?:[^/]+|pki/[^/]+\\.(?:crt|pem))',
  `${RANCHER_AGENT}/(?:etc|pod-manifests)/.+|var/snap/microk8s/current/args/.+`,
  'proc/(?:cmdline|version|cgroups|swaps|meminfo|loadavg|modules|filesystems|1/mounts|mounts)',
  'proc/sys/(?:kernel/(?:hostname|pid_max|threads-max|panic|panic_on_oops|keys/\\w+)|vm/(?:overcommit_memory|panic_on_oom))',
  'proc/sys/(?:fs/(?:file-nr|file-max|inotify/\\w+)|net/(?:ipv4/ip_forward|netfilter/nf_conntrack_(?:count|max)))',
  'sys/fs/cgroup/cgroup\\.controllers|sys/block/dm-\\d+/dm/name',
];

/** Output past sos's size limit moves to sos_strings, and a link stays behind. */
const JOURNAL = 'sos_(?:commands|strings)/[^/]+/journalctl_--no-pager';

export const SOS: Layout = {
  marker: below(/sos_(?:commands|logs|reports|strings)\//),
  rows: [
    [path(`${JOURNAL}_--unit_${NODE_UNIT}[^/]*`), { log: '$&' }],
    [path(`${JOURNAL}(?:_--catalog)?(?:_--boot)?(?:_--since_[^/]*?)?(?:\\.tailed)?`), { log: '$&' }],
    // Plain dmesg counts from boot, so nothing would tell how old its last line is.
    [path('sos_commands/kernel/dmesg_-T'), { log: '$&' }],
    [path(`sos_strings/logs/var\\.log\\.${SYSLOG}\\.tailed`), { log: '$&' }],
    [path(`var/log/(?:${SYSLOG}|pods/${POD_LOG})`), { log: '/$&' }],
    [path(`${RANCHER_AGENT}/(?:logs/kubelet|containerd/containerd)\\.log`), { log: '/$&' }],
    [path(`(?:${FILES.join('|')})`), { file: '/$&' }],
    [path('proc/self/mounts'), { file: '/proc/mounts' }],
    [path('sos_commands/filesys/mount_-l'), { file: '/proc/mounts', convert: mountTable }],
    [path('sos_commands/filesys/df_-al(?:_-x_autofs)?'), { command: 'df-P', convert: dfTable }],
    [path('sos_commands/filesys/df_-aliT?(?:_-x_autofs)?'), { command: 'df-Pi', convert: dfTable }],
    [path('sos_commands/kernel/dmesg'), { command: 'dmesg' }],
    [path('sos_commands/networking/ip_-o_addr'), { command: 'ip-br-addr', convert: briefAddresses }],
    [path('sos_commands/networking/ip_route_show_table_all'), { command: 'ip-route', convert: mainRoutes }],
    [path('sos_commands/networking/ss_-peaonmi'), { command: 'ss-ltnp', convert: tcpListeners }],
    [path('sos_commands/systemd/systemctl_show_service_--all'), { spread: unitStates }],
  ],
};

const UNIT_ID = new RegExp(`^Id=(${NODE_UNIT}[\\w.-]{0,80})\\.service$`, 'm');

/** `systemctl show` puts an empty line between two units. */
function unitStates(text: string, { commands }: Snapshot): void {
  for (const block of text.split('\n\n')) {
    const unit = UNIT_ID.exec(block)?.[1];
    const bytes = unit && Buffer.from(`${block.replace(/^(?:Environment|Exec[A-Za-z]+(?==\{))=.*/gm, '')}\n`);
    if (bytes) commands.set(`systemctl-show-${unit}`, { bytes });
  }
}
