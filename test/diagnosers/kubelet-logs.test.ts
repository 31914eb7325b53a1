/** Model-labelled lines, composed from the format strings of the kubelet, kubeadm, k3s, RKE2 and systemd. */
import { expect, test } from 'vitest';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, layOut } from '../support/cases.ts';

const at = (program, text) => `Mar 14 02:10:07 node1 ${program}: ${text}`;
const systemd = (text) => at('systemd[1]', text);
const klog = (level, place, text) => at('kubelet[4100]', `${level}0314 02:10:07.104211    4100 ${place}] ${text}`);
const structured = (message, error) => klog('E', 'kubelet.go:1511', `"${message}" err=${JSON.stringify(error)}`);
const failed = (error) => structured('command failed', error);
const runFailed = (error) => failed(`failed to run Kubelet: ${error}`);
const manager = (error) => structured('Failed to start ContainerManager', error);
const old = (text) => klog('F', 'server.go:262', text);
const logrus = (program, level, text) =>
  at(`${program}[812]`, `time="2026-03-14T02:10:07Z" level=${level} msg=${JSON.stringify(text)}`);
const status = (unit, loaded) =>
  `* ${unit}.service\n     Loaded: ${loaded}\n    Drop-In: /etc/systemd/system/${unit}.service.d\n     Active: inactive (dead)`;
const CONFIG = '/var/lib/kubelet/config.yaml';
const load = (error) => `failed to load Kubelet config file ${CONFIG}, error ${error}`;
const WAITING = "[kubelet-check] It seems like the kubelet isn't running or healthy.";

/** By cause: a log, and text that the summary or the first fix must hold. */
const FAULTS = {
  'kubelet-not-running': [
    [systemd('Stopped kubelet: The Kubernetes Node Agent.'), 'systemctl restart kubelet'],
    [
      status('kubelet', 'loaded (/lib/systemd/system/kubelet.service; disabled; preset: enabled)'),
      'systemctl enable kubelet',
    ],
    [status('kubelet', 'masked (Reason: Unit kubelet.service is masked.)'), 'systemctl unmask kubelet'],
    ['Failed to start kubelet.service: Unit kubelet.service is masked.', 'systemctl unmask kubelet'],
    [WAITING, 'stopped, failing or cut off'],
  ],
  'kubelet-binary-missing': [
    [
      at('systemd[900]', 'Failed at step EXEC spawning /usr/bin/kubelet: Permission denied'),
      'chmod 755 /usr/bin/kubelet',
    ],
    [
      at('(kubelet)[900]', 'kubelet.service: Failed to execute /opt/bin/kubelet: Exec format error'),
      'exec format error',
    ],
    [
      at('systemd[900]', 'k3s.service: Failed at step EXEC spawning /usr/local/bin/k3s: No such file or directory'),
      '/usr/local/bin/k3s',
    ],
    [systemd('kubelet.service: main process exited, code=exited, status=203/EXEC'), 'cannot execute'],
    [
      '  Process: 900 ExecStart=/usr/local/bin/kubelet $KUBELET_ARGS (code=exited, status=203/EXEC)',
      '/usr/local/bin/kubelet',
    ],
  ],
  'kubelet-unit-invalid': [
    [at('systemd', 'Failed at step CHDIR spawning /usr/bin/kubelet: No such file or directory'), 'WorkingDirectory'],
    [systemd('kubelet.service: Main process exited, code=exited, status=217/USER'), 'step USER'],
    [systemd('kubelet.service: Failed to load environment files: No such file or directory'), 'EnvironmentFile'],
    [
      systemd(
        'kubelet.service: Service has more than one ExecStart= setting, which is only allowed for Type=oneshot services. Refusing.',
      ),
      'exactly one ExecStart',
    ],
    [systemd('kubelet.service: Control process exited, code=exited, status=1/FAILURE'), 'ExecStartPre'],
  ],
  'kubelet-flag-unknown': [
    [old('unknown flag: --allow-privileged'), 'removed in 1.15'],
    [
      structured('Failed to parse kubelet flag', 'unknown flag: --experimental-bootstrap-kubeconfig'),
      'to --bootstrap-kubeconfig',
    ],
    [at('kubelet[4100]', 'Error: failed to parse kubelet flag: unknown flag: --network-plugin'), 'removed in 1.24'],
    [logrus('k3s', 'fatal', 'kubelet exited: failed to parse kubelet flag: unknown flag: --log-file'), '--log-file'],
    [
      failed(
        'failed to parse kubelet flag: invalid argument "many" for "--max-pods" flag: strconv.ParseInt: parsing "many": invalid syntax',
      ),
      'value of --max-pods',
    ],
    [
      old("unknown 'kubernetes.io' or 'k8s.io' labels specified with --node-labels: [node-role.kubernetes.io/worker]"),
      'node-role.kubernetes.io/worker',
    ],
    [failed('unknown command stray'), 'stray word'],
    [
      `${failed('failed to parse kubelet flag: unknown flag: --cni-bin-dir')}\n${systemd('kubelet.service: Start request repeated too quickly.')}`,
      'systemctl reset-failed kubelet',
    ],
  ],
  'feature-gate-invalid': [
    [old('unrecognized feature gate: PodPriority'), 'removed in 1.18'],
    [old('unrecognized key: Accelerators'), 'Accelerators'],
    [
      failed(
        'failed to set feature gates from initial flags-based config: cannot set feature gate CSIMigration to false, feature is locked to true',
      ),
      'locked to true',
    ],
    [
      at(
        'kubelet[4100]',
        'panic: failed to merge global and in-flight KubeletConfiguration while setting defaults, error: unrecognized feature gate: NodeSwop',
      ),
      'unknown to this release',
    ],
    [
      klog(
        'E',
        'run.go:74',
        '"command failed" err="failed to set feature gates from initial flags-based config: unrecogn>',
      ),
      'feature gates',
    ],
  ],
  'kubelet-config-missing': [
    [
      old(load(`failed to read kubelet config file "${CONFIG}", error: open ${CONFIG}: no such file or directory`)),
      'kubeadm join',
    ],
    [old(load(`failed to read kubelet config file "/var/lib/ku>`)), CONFIG],
    [
      failed(
        'failed to merge kubelet configs: failed to walk through kubelet dropin directory "/etc/kubelet.d": lstat /etc/kubelet.d: no such file or directory',
      ),
      'mkdir -p /etc/kubelet.d',
    ],
  ],
  'kubelet-config-invalid': [
    [old(load('failed to decode: yaml: line 12: did not find expected key')), 'sed -n 10,14p'],
    [old(load(`kubelet config file "${CONFIG}" was empty`)), 'is empty'],
    [
      failed(
        load(
          'failed to decode: json: cannot unmarshal string into Go struct field KubeletConfiguration.maxPods of type int32',
        ),
      ),
      'value of maxPods',
    ],
    [
      old(
        'invalid configuration: ImageGCHighThresholdPercent (--image-gc-high-threshold) 120 must be between 0 and 100, inclusive',
      ),
      'imageGCHighThresholdPercent',
    ],
    [
      runFailed('grace period must be specified for the soft eviction threshold memory.available'),
      'refuses its configuration',
    ],
  ],
  'kubelet-kubeconfig-missing': [
    [
      runFailed('invalid kubeconfig: stat /var/lib/kubelet/kubeconfig: no such file or directory'),
      'absent or unusable',
    ],
    [runFailed('no client provided, cannot use webhook authentication'), 'no --kubeconfig'],
    [
      `${klog('E', 'bootstrap.go:241', 'unable to read existing bootstrap client config from /etc/kubernetes/kubelet.conf: invalid configuration: [unable to read client-cert /var/lib/kubelet/pki/kubelet-client-current.pem for default-auth due to open /var/lib/kubelet/pki/kubelet-client-current.pem: no such file or directory]')}\n${runFailed('unable to load bootstrap kubeconfig: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file or directory')}`,
      'kubelet-client-current.pem, is lost',
    ],
  ],
  'kubelet-ca-file-missing': [
    [
      old(
        'unable to load client CA file /etc/kubernetes/ssl/ca.pem: open /etc/kubernetes/ssl/ca.pem: no such file or directory',
      ),
      '/etc/kubernetes/ssl/ca.pem',
    ],
    [at('kubelet', 'error: unable to load client CA file /etc/kubernetes/pki/ca.crt: o>'), 'ca.crt'],
  ],
  'kubelet-serving-cert-invalid': [
    [
      structured('Failed to listen and serve', 'open /etc/kubelet/serving.pem: no such file or directory'),
      '/etc/kubelet/serving.pem',
    ],
  ],
  'kubelet-port-in-use': [
    [old('listen tcp 0.0.0.0:10255: bind: address already in use'), 'port 10255'],
    [structured('Failed to listen and serve', 'listen tcp [::]:20250: bind: address already in use'), 'port 20250'],
    [
      structured('Failed to start healthz server', 'listen tcp 127.0.0.1:10248: bind: address already in use'),
      'port 10248',
    ],
    ['\t[ERROR Port-10250]: Port 10250 is in use', 'kubeadm stops'],
  ],
  'kubelet-checkpoint-invalid': [
    [
      manager('start cpu manager error: current set of available CPUs "0-3" doesn\'t match with CPUs in state "0-7"'),
      'drain',
    ],
    [
      manager('start memory manager error: [memorymanager] the expected machine state is different from the real one'),
      'memory_manager_state',
    ],
    [
      at(
        'kubelet[4100]',
        'panic: could not restore state from checkpoint: checkpoint is corrupted, please drain this node and delete pod allocation checkpoint file "/var/lib/kubelet/pod_status_manager_state" before restarting Kubelet',
      ),
      'pod_status_manager_state is corrupt',
    ],
  ],
  'kubelet-reservation-invalid': [
    [runFailed('reserved-cpus: 0-7 is not a subset of online-cpus: 0-3'), 'lscpu'],
    [
      runFailed(
        'new static policy error: [cpumanager] static policy requires systemreserved.cpu + kubereserved.cpu to be greater than zero',
      ),
      'needs a CPU reservation',
    ],
  ],
  'kubelet-version-skew': [
    [
      klog(
        'E',
        'csi_plugin.go:271',
        'Failed to initialize CSINodeInfo: error updating CSINode annotation: timed out waiting for the condition; caused by: the server could not find the requested resource',
      ),
      'kubectl version',
    ],
    [
      klog('W', 'reflector.go:561', 'failed to list *v1.Service: field label not supported: spec.clusterIP'),
      'do not fit',
    ],
  ],
  'cloud-provider-invalid': [
    [runFailed('unknown cloud provider "aws"'), 'external'],
    [
      old('failed to run Kubelet: could not init cloud provider "aws": error finding instance i-0a1: timed out'),
      'cannot start',
    ],
  ],
  'credential-provider-invalid': [
    [
      structured('Failed to register CRI auth plugins', 'error decoding config /etc/providers.yaml: no kind'),
      'invalid config',
    ],
  ],
  'swap-enabled': [
    [
      old(
        'failed to run Kubelet: Running with swap on is not supported, please disable swap! or set --fail-swap-on flag to false.',
      ),
      'swapoff -a',
    ],
    ['\t[ERROR Swap]: running with swap on is not supported. Please disable swap', 'kubeadm refuses'],
    [`\t[WARNING Swap]: swap is enabled; production deployments should disable swap\n${WAITING}`, 'swapoff -a'],
  ],
  'kernel-tunables-mismatch': [
    [
      logrus('rke2', 'fatal', 'invalid kernel parameter value kernel.panic_on_oops=0 - expected 1'),
      'values for kernel.panic_on_oops.',
    ],
    [manager('open /proc/sys/kernel/panic: read-only file system'), 'on its host'],
  ],
  'kmsg-unavailable': [
    [runFailed('failed to create kubelet: open /dev/kmsg: operation not permitted'), 'KubeletInUserNamespace'],
  ],
  'cgroup-root-missing': [
    [runFailed('invalid configuration: cgroup-root ["kubelet"] doesn\'t exist'), 'cgroupRoot'],
    [manager("failed to initialize top level QOS containers: root container [kubepods] doesn't exist"), 'Delegate=yes'],
  ],
  'cgroup-controller-missing': [
    [
      structured(
        'StartContainer from runtime service failed',
        'runc create failed: error setting cgroup config for procHooks process: unified resource "memory.oom.group" can\'t be set: controller "memory" not available: unknown',
      ),
      'The memory cgroup',
    ],
    [manager('system validation failed - Following Cgroup subsystem not mounted: [memory]'), 'cgroup_enable=memory'],
    [
      manager(
        'failed to initialize top level QOS containers: error validating root container [kubepods] : cgroup ["kubepods"] has some missing controllers: cpuset',
      ),
      'The cpuset cgroup',
    ],
    [logrus('k3s', 'fatal', 'failed to find cpuset cgroup (v2)'), 'The cpuset cgroup'],
    ['\t[ERROR SystemVerification]: missing required cgroups: cpuset memory', 'cpuset and memory'],
    [
      old(
        'Failed to start ContainerManager failed to initialize top level QOS containers: Failed to find subsystem mount for required subsystem: pids',
      ),
      'The pids cgroup',
    ],
    [
      `${klog('E', 'cgroup_manager_linux.go:476', 'cgroup manager.Set failed: openat2 /sys/fs/cgroup/kubepods.slice/cpu.weight: no such file or directory')}\n${manager("failed to initialize top level QOS containers: root container [kubepods] doesn't exist")}`,
      'The cpu cgroup',
    ],
  ],
  'cgroup-v2-unsupported': [
    [
      old(
        'Failed to start ContainerManager system validation failed - Following Cgroup subsystem not mounted: [cpu cpuacct cpuset memory]',
      ),
      'only v2',
    ],
    [
      logrus(
        'dockerd',
        'error',
        'Handler for POST /containers/1f/start returned error: cgroups: cannot find cgroup mount destination: unknown',
      ),
      'Docker 20.10',
    ],
    [
      manager('cannot enter cgroupv2 "/sys/fs/cgroup/kubepods" with domain controllers -- it is in an invalid state'),
      'is a container',
    ],
  ],
};

const LOOK_ALIKES = [
  `${systemd('Stopped kubelet: The Kubernetes Node Agent.')}\n${systemd('Started kubelet: The Kubernetes Node Agent.')}`,
  `${systemd('kubelet.service: Main process exited, code=exited, status=1/FAILURE')}\n${systemd('Stopped kubelet: The Kubernetes Node Agent.')}`,
  status('firewalld', 'loaded (/usr/lib/systemd/system/firewalld.service; disabled; preset: enabled)'),
  at('(modprobe)[900]', 'k3s.service: Failed at step EXEC spawning /sbin/modprobe: No such file or directory'),
  systemd('backup.service: Main process exited, code=exited, status=203/EXEC'),
  systemd('backup.service: Failed to load environment files: No such file or directory'),
  at('k3s[812]', 'Error: unknown flag: --insecure-port'),
  'Error: invalid argument "TTLAfterFinished=true" for "--feature-gates" flag: unrecognized feature gate: TTLAfterFinished',
  'Error: unknown command "nodes" for "kubectl"',
  klog('W', 'feature_gate.go:328', 'unrecognized feature gate: GatewayAPI'),
  klog(
    'W',
    'feature_gate.go:241',
    'Setting GA feature gate CSIMigration=true. It will be removed in a future release.',
  ),
  at('kubelet[4100]', 'Flag --fail-swap-on has been deprecated, This parameter should be set via the config file'),
  klog(
    'I',
    'manager.go:610',
    '"Failed to read data from checkpoint" checkpoint="kubelet_internal_checkpoint" err="checkpoint is not found"',
  ),
  klog(
    'W',
    'manager.go:296',
    'Could not configure a source for OOM detection, disabling OOM events: open /dev/kmsg: no such file or directory',
  ),
  klog(
    'E',
    'kubelet.go:480',
    '"Failed to create an oomWatcher (running in UserNS, ignoring)" err="open /dev/kmsg: operation not permitted"',
  ),
  at('nginx[77]', 'listen tcp 0.0.0.0:10250: bind: address already in use'),
  klog('E', 'proxier.go:1254', "can't open port for nodePort: listen tcp4 :30080: bind: address already in use"),
  logrus(
    'k3s',
    'warning',
    'Failed to find cpuset cgroup, you may need to add "cgroup_enable=cpuset" to your linux cmdline',
  ),
  '\t[WARNING SystemVerification]: missing optional cgroups: hugetlb',
  '\t[WARNING Swap]: swap is supported for cgroup v2 only',
  failed('failed to validate kubelet configuration, error: kubelet is configured to not run on a host using cgroup v1'),
  failed('failed to validate kubelet flags: the container runtime endpoint address was not specified or empty'),
];

const findingsOf = async (log) => reportOf(await diagnose(layOut({ journal: `${log}\n` }))).findings;

test.for(Object.entries(FAULTS).flatMap(([id, rows]) => rows.map(([log, says]) => ({ id, log, says }))))(
  '$id: $says',
  async ({ id, log, says }) => {
    const findings = await findingsOf(log);
    const blamed = findings.filter(({ role }) => role === 'root-cause' || role === 'next-blocker');
    expect(blamed.map((finding) => finding.id)).toEqual([id]);
    const words = [blamed[0].summary, ...blamed[0].fixes[0].commands].join(' ').replaceAll('\n# ', ' ');
    expect(words).toContain(says);
  },
);

test.for(LOOK_ALIKES)('quiet: %s', async (log) => {
  expect((await findingsOf(log)).filter(({ id }) => id in FAULTS)).toEqual([]);
});
