/** Wordings and look-alikes. The lines are composed from upstream's format strings, and model-labelled. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resourceProbes } from '../../src/collectors/probes/resources.ts';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, JOURNALS, layOut, roles } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';

const klog = (text) => `E0314 02:10:07.000000     812 kubelet.go:100] ${text}`;
const request = (reason, server = '192.0.2.10:6443') =>
  klog(`"Unable to register node with API server" err="Post \\"https://${server}/api/v1/nodes\\": ${reason}"`);
const sandbox = (reason) => klog(`"Failed to create sandbox for pod" err="rpc error: code = Unknown desc = ${reason}"`);
const kernel = (text) => `Mar 14 02:10:07 worker-1 kernel: ${text}`;
const k3s = (level, text) =>
  `Mar 14 02:10:07 worker-1 k3s[812]: time="2026-03-14T02:10:07Z" level=${level} msg="${text}"`;
const event = (reason, text) => `  Warning  ${reason}  9s (x3 over 2m)  kubelet  ${text}`;
const avc = (comm, permissive) =>
  `audit: type=1400 audit(1773454207.118:402): avc:  denied  { write } for  pid=812 comm="${comm}" name="data" dev="vda1" ino=9 scontext=system_u:system_r:container_t:s0 tcontext=system_u:object_r:var_t:s0 tclass=dir permissive=${permissive}`;

const FAULTS = {
  'apiserver-unreachable': [
    request('dial tcp 192.0.2.10:6443: connect: connection refused'),
    request('dial tcp [2001:db8::1]:6443: connect: network is unreachable', '[2001:db8::1]:6443'),
    request('net/http: TLS handshake timeout'),
    request('context deadline exceeded (Client.Timeout exceeded while awaiting headers)'),
    request('http2: client connection lost'),
    request('EOF'),
    request('dial tcp <redacted>:6443: i/o timeout', '<redacted>:6443'),
    klog(
      'Failed to list *v1.Pod: Get https://192.0.2.10:6443/api/v1/pods?limit=500: dial tcp 192.0.2.10:6443: getsockopt: connection refused',
    ),
    k3s(
      'error',
      'failed to get CA certs: Get \\"https://127.0.0.1:6444/cacerts\\": read tcp 127.0.0.1:40000->127.0.0.1:6444: read: connection reset by peer',
    ),
    'The connection to the server 192.0.2.10:6443 was refused - did you specify the right host or port?',
  ],
  'apiserver-dns-failure': [
    request('dial tcp: lookup api.example: no such host', 'api.example'),
    request(
      'dial tcp: lookup api.example on [::1]:53: read udp [::1]:40000->[::1]:53: read: connection refused',
      'api.example',
    ),
    request('dial tcp: lookup api.example: Temporary failure in name resolution', 'api.example'),
  ],
  'proxy-intercepts-apiserver': [
    request('Service Unavailable'),
    request('proxyconnect tcp: dial tcp 192.0.2.3:3128: i/o timeout'),
    request('proxyconnect tcp: dial tcp: lookup proxy.example: no such host'),
  ],
  'node-ip-changed': [
    '{"level":"fatal","ts":"2026-03-14T02:10:07Z","msg":"discovery failed","error":"listen tcp 192.0.2.10:2380: bind: cannot assign requested address"}',
    k3s(
      'info',
      'Failed to test data store connection: this server is a not a member of the etcd cluster. Found [b-2=https://192.0.2.11:2380 a-1=https://192.0.2.10:2380], expect: a-1=https://192.0.2.20:2380',
    ),
  ],
  'kernel-module-missing': [
    k3s('fatal', 'flannel exited: failed to register flannel network: operation not supported'),
    '\t[ERROR FileContent--proc-sys-net-bridge-bridge-nf-call-iptables]: /proc/sys/net/bridge/bridge-nf-call-iptables does not exist',
    sandbox(
      'failed to create containerd task: failed to create shim task: failed to mount rootfs component: no such device: unknown',
    ),
  ],
  'iptables-unavailable': [
    'iptables: Failed to initialize nft: Protocol not supported',
    "\terror checking rule: exit status 2: iptables v1.8.7 (legacy): Couldn't load match `comment':No such file or directory",
    '\t[ERROR FileExisting-iptables]: iptables not found in system path',
  ],
  'disk-full': [
    sandbox(
      'failed to pull image registry.example/pod-watcher:1: write /var/lib/containerd/x: no space left on device',
    ),
    [
      sandbox('mkdir /var/lib/containerd/tmp: no space left on device'),
      'Filesystem  Size  Used Avail Use% Mounted on',
      '/dev/sda1    40G   40G     0 100% /',
    ].join('\n'),
    klog('eviction manager: attempting to reclaim ephemeral-storage'),
    klog('"Failed to make pod data directories" err="mkdir /var/lib/kubelet/pods/7e1d: no space left on device"'),
    '  DiskPressure  True  Sat, 14 Mar 2026 02:10:07 +0000  Sat, 14 Mar 2026 02:00:07 +0000  KubeletHasDiskPressure  kubelet has disk pressure',
    event('EvictionThresholdMet', 'Attempting to reclaim nodefs'),
  ],
  'inodes-exhausted': [
    [
      sandbox('mkdir /var/lib/containerd/tmp: no space left on device'),
      'Filesystem  Size  Used Avail Use% Mounted on',
      '/dev/sda1    40G   10G   30G  25% /',
      'Filesystem  Inodes  IUsed IFree IUse% Mounted on',
      '/dev/sda1   655360 655360     0  100% /',
    ].join('\n'),
    event('EvictionThresholdMet', 'Attempting to reclaim nodefsInodes'),
    event('Evicted', 'The node was low on resource: inodes.'),
  ],
  'disk-io-error': [
    kernel('I/O error, dev nvme0n1, sector 2048 op 0x1:(WRITE) flags 0x800 phys_seg 1 prio class 2'),
    kernel('XFS (dm-0): Log I/O Error Detected. Shutting down filesystem'),
    sandbox('write /var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db: input/output error'),
  ],
  'filesystem-read-only': [
    klog('"Error syncing pod, skipping" err="mkdir /var/lib/kubelet/pods/7e1d: read-only file system"'),
    kernel('BTRFS info (device sda2: state EA): forced readonly'),
  ],
  'memory-exhausted': [
    kernel('Out of memory: Killed process 900 (java) total-vm:4120004kB, anon-rss:520112kB'),
    event('EvictionThresholdMet', 'Attempting to reclaim memory'),
    'Mar 14 02:10:07 worker-1 kubelet[812]: fatal error: runtime: out of memory',
  ],
  'pid-exhausted': [
    'Mar 14 02:10:07 worker-1 kubelet[812]: runtime: failed to create new OS thread (have 12 already; errno=11)',
    sandbox('failed to start shim: fork/exec /usr/bin/containerd-shim-runc-v2: resource temporarily unavailable'),
    kernel('cgroup: fork rejected by pids controller in /system.slice/containerd.service'),
  ],
  'inotify-exhausted': [
    'time="2026-03-14T02:10:07Z" level=warning msg="failed to load plugin io.containerd.grpc.v1.cri" error="failed to create CRI service: failed to create cni conf monitor for default: failed to create fsnotify watcher: too many open files"',
    klog('"command failed" err="failed complete: too many open files"'),
    klog(
      'Failed to watch directory "/sys/fs/cgroup/cpu": inotify_add_watch /sys/fs/cgroup/cpu: no space left on device',
    ),
    'Failed to create control group inotify object: Too many open files',
  ],
  'file-descriptors-exhausted': [
    request('dial tcp 192.0.2.10:6443: socket: too many open files'),
    klog('http: Accept error: accept tcp [::]:10250: accept4: too many open files; retrying in 1s'),
    kernel('VFS: file-max limit 65536 reached'),
  ],
  'kernel-hung-task': [
    kernel('watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [runc:[2:INIT]:900]'),
    event('TaskHung', 'INFO: task jbd2/sda1-8:300 blocked for more than 120 seconds.'),
  ],
  'selinux-or-apparmor-denial': [
    kernel(avc('etcd', 0)),
    klog(
      '"Error syncing pod, skipping" err="failed to create containerd container: get apparmor_parser version: exec: \\"apparmor_parser\\": executable file not found in $PATH"',
    ),
    klog(
      '"KillPodSandbox failed" err="runc did not terminate successfully: exit status 1: unable to signal init: permission denied"',
    ),
  ],
};

const HARMLESS = [
  klog(
    '"Probe failed" probeType="Readiness" output="Get \\"http://10.244.0.5:8080/api/v1/nodes\\": dial tcp 10.244.0.5:8080: connect: connection refused"',
  ),
  'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
  klog('Error on socket receive: read tcp 127.0.0.1:40000->127.0.0.1:40001: use of closed network connection'),
  klog(
    '"PullImage from image service failed" err="Head \\"https://registry.example/v2/web/manifests/1\\": dial tcp: lookup registry.example: no such host"',
  ),
  '\t[WARNING HTTPProxy]: Connection to "https://192.0.2.10" uses proxy "http://proxy.example:3128". If that is not intended, adjust your proxy settings',
  klog(
    '"Failed to initialize iptables rules; some functionality may be missing." err="error creating chain: executable file not found in $PATH" protocol="IPv4"',
  ),
  "ip6tables v1.8.9 (legacy): can't initialize ip6tables table `nat': Table does not exist (do you need to insmod?)",
  "iptables v1.8.9 (legacy): can't initialize iptables table `nat': Permission denied (you must be root)",
  'modprobe: FATAL: Module nf_conntrack_ipv4 not found in directory /lib/modules/6.1.0',
  klog(
    '"Disk usage on image filesystem is over the high threshold, trying to free bytes down to the low threshold" usage=86 highThreshold=85',
  ),
  klog(
    'MountVolume.SetUp failed: mkdir /var/lib/kubelet/pods/7e1d/volumes/kubernetes.io~csi/pvc-1/mount/x: no space left on device',
  ),
  klog('stat /var/lib/kubelet/pods/7e1d/volumes/kubernetes.io~nfs/data: input/output error'),
  sandbox('mkdir /run/containerd/io.containerd.runtime.v2.task/k8s.io/ab/rootfs/data: read-only file system'),
  klog('mkdir /usr/libexec/kubernetes/kubelet-plugins: read-only file system'),
  kernel('blk_update_request: I/O error, dev fd0, sector 0'),
  kernel('Buffer I/O error on dev sr0, logical block 0, async page read'),
  kernel('EXT4-fs (rbd0): Remounting filesystem read-only'),
  kernel('blk_update_request: critical target error, dev sda, sector 2048 op 0x9:(WRITE_ZEROES) flags 0x800'),
  kernel('Memory cgroup out of memory: Killed process 900 (java) total-vm:4120004kB'),
  kernel('cgroup: fork rejected by pids controller in /kubepods.slice/kubepods-pod7e1d.slice'),
  kernel(avc('kubelet', 1)),
  kernel(avc('nginx', 0)),
  kernel(
    'audit: type=1400 audit(1773454207.118:402): apparmor="DENIED" operation="ptrace" profile="cri-containerd.apparmor.d" pid=900 comm="ps" requested_mask="read" denied_mask="read" peer="unconfined"',
  ),
  `  MemoryPressure  False  Sat, 14 Mar 2026 02:10:07 +0000  KubeletHasSufficientMemory  kubelet has sufficient memory available\n${event('SystemOOM', 'System OOM encountered, victim process: java, pid: 900')}`,
];

const rootCause = ({ findings }) => findings.find(({ role }) => role === 'root-cause')?.cause.id;
const pasted = (line) => diagnose(layOut({ journal: `${line}\n` }));

describe.for(Object.entries(FAULTS))('%s', ([id, lines]) => {
  test.for(lines)('%s', async (line) => expect(rootCause(await pasted(line))).toBe(id));
});

test.for(HARMLESS)('harmless: %s', async (line) => expect(rootCause(await pasted(line))).toBeUndefined());

describe('on a working node', () => {
  const journal = readFileSync(join(JOURNALS, 'healthy/journal.txt'), 'utf8');
  const [stamp] = journal.trimEnd().split('\n').at(-1).split(' ');
  const working = (line, more = {}) =>
    diagnose(layOut({ base: 'healthy', journal: `${journal}${line ? `${stamp} node1 ${line}\n` : ''}`, ...more }));

  test.for([
    'kernel: I/O error, dev sdb, sector 2048 op 0x1:(WRITE) flags 0x800',
    'kernel: EXT4-fs (sdb): Remounting filesystem read-only',
    'kernel: INFO: task backup:900 blocked for more than 120 seconds.',
    'kernel: watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [swapper/1:0]',
    'kernel: Out of memory: Killed process 900 (java) total-vm:4120004kB',
    `kernel: ${avc('containerd', 0)}`,
  ])('%s is no fault', async (line) => expect((await working(line)).status).toBe('healthy'));

  test("the kernel's own log shows a root that went read-only, which the journal cannot", async () => {
    const files = { 'commands/dmesg-ext4.txt': '[   91.2] EXT4-fs (vda1): Remounting filesystem read-only\n' };
    expect(rootCause(await working('', { files }))).toBe('filesystem-read-only');
  });

  test('a full file system that the node does not use is no fault', async () => {
    const df = '/dev/root 1000 1000 0 100% /\n/dev/vda2 9000000 1000 8999000 1% /var\ntmpfs 200000 0 200000 0% /run\n';
    expect((await working('', { files: { 'commands/df-P.txt': df } })).status).toBe('healthy');
  });

  test('a tiny TasksMax is lifted in a drop-in that wins', async () => {
    const files = { 'commands/systemctl-show-kubelet.txt': 'ActiveState=active\nTasksMax=4\n' };
    const verdict = await working('', { files });
    expect(roles(verdict)['pid-exhausted']).toBe('root-cause');
    expect(reportOf(verdict).findings[0].fixes[0].commands.join('\n')).toContain('TasksMax=infinity');
  });

  test("--node-ip follows the machine's new address", async () => {
    const laidOut = layOut({
      base: 'healthy',
      files: { '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--node-ip=192.0.2.77\n' },
    });
    const { findings, node } = await diagnose(laidOut);
    fileFix(findings[0].assessment.fixes[0], node, laidOut.root).apply();
    expect(readFileSync(laidOut.locate('/etc/default/kubelet'), 'utf8')).toBe(
      'KUBELET_EXTRA_ARGS=--node-ip=192.0.2.10\n',
    );
  });
});

test('df is asked only about the data folders that exist', async () => {
  const { node } = await diagnose(
    layOut({ base: 'healthy', files: { '/var/lib/containerd/x': '', '/mnt/nfs/x': '' } }),
  );
  expect(resourceProbes(node).run['df-P']).toEqual(['df', '-Pk', '/var/lib/kubelet', '/var/lib/containerd']);
});

test.for([
  ['kube-scheduler', 'symptom'],
  ['kube-apiserver', 'advisory'],
])('behind a firewall, the crashes of %s have the role %s', async ([name, role]) => {
  const journal = readFileSync(join(JOURNALS, 'apiserver-unreachable/journal.txt'), 'utf8');
  const backOff = `back-off 40s restarting failed container=${name} pod=${name}-node1_kube-system(a5d4895b)`;
  const line = journal
    .trimEnd()
    .split('\n')
    .at(-1)
    .replace(/"Unable.*/, `"Error syncing pod, skipping" err="${backOff}"`);
  const verdict = await diagnose(
    layOut({ base: 'healthy', name: 'apiserver-unreachable', journal: `${journal}${line}\n` }),
  );
  expect(roles(verdict)).toMatchObject({ 'apiserver-unreachable': 'root-cause', 'control-plane-crashing': role });
});

describe('making room loses nothing', () => {
  /** Runs the command of the first fix that has blanks, on scratch folders. */
  async function makeRoom(id) {
    const [folder, other] = [0, 1].map(() => mkdtempSync(join(tmpdir(), 'room-')));
    onTestFinished(() => [folder, other].forEach((path) => rmSync(path, { recursive: true })));
    mkdirSync(join(folder, 'below'));
    for (const name of ['a.log', 'below/b']) writeFileSync(join(folder, name), name);
    const journal = readFileSync(join(JOURNALS, id, 'journal.txt'), 'utf8');
    const [fix] = reportOf(await diagnose(layOut({ base: id, journal }))).findings[0].fixes;
    expect(fix.risk).toBe('manual');
    const values = { LOG_FILE: join(folder, 'a.log'), FOLDER: folder, OTHER_DISK: other };
    const command = fix.commands.find((one) => one.includes('<OTHER_DISK>'));
    const run = (more = {}) =>
      spawnSync('sh', ['-c', command.replace(/<([A-Z_]+)>/g, (_, name) => more[name] ?? values[name])]);
    return { folder, other, run };
  }
  const contents = (folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));

  test('a log is emptied only once it is copied, and a second run keeps the copy', async () => {
    const { folder, other, run } = await makeRoom('disk-full');
    run({ OTHER_DISK: join(other, 'no/such') });
    expect(readFileSync(join(folder, 'a.log'), 'utf8')).toBe('a.log');
    run();
    run();
    expect(readFileSync(join(folder, 'a.log'), 'utf8')).toBe('');
    expect(contents(other)).toContain('a.log');
  });

  test('small files go into an archive, and folders below stay', async () => {
    const { folder, other, run } = await makeRoom('inodes-exhausted');
    run({ OTHER_DISK: join(other, 'no/such') });
    expect(readdirSync(folder)).toContain('a.log');
    run();
    expect(readdirSync(folder, { recursive: true })).toEqual(['below', 'below/b']);
    spawnSync('tar', ['-xPf', join(other, readdirSync(other)[0])]);
    expect(readFileSync(join(folder, 'a.log'), 'utf8')).toBe('a.log');
  });
});
