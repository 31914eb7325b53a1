/** Short excerpts, composed from upstream's format strings (model-labelled). */
import { expect, test } from 'vitest';
import { diagnose, layOut } from '../support/cases.ts';

const from = (program) => (text) => `May 04 03:12:10 worker-2 ${program}[812]: ${text}`;
const klog = (text) => `E0504 03:12:10.204117     812 kubelet.go:1642] ${text}`;
const kubelet = (text) => from('kubelet')(klog(text));
const logrus = (program, level, message, error = '') =>
  from(program)(
    `time="2026-05-04T03:12:10Z" level=${level} msg=${JSON.stringify(message)}${error && ` error=${JSON.stringify(error)}`}`,
  );
const failed = (message, error) => kubelet(`"${message}" err=${JSON.stringify(error)}`);
const exits = (error) => failed('command failed', `failed to run Kubelet: ${error}`);
const sandbox = (error) => failed('Failed to create sandbox for pod', `rpc error: code = Unknown desc = ${error}`);
const network = (error) => sandbox(`failed to setup network for sandbox "7c1e0b5d92aa": ${error}`);
const container = (error) =>
  failed('Error syncing pod, skipping', `failed to "StartContainer" for "web" with ${error}`);
const criFails = (error) => logrus('containerd', 'warning', 'failed to load plugin io.containerd.grpc.v1.cri', error);
const validate = (socket) => `validate service connection: validate CRI v1 runtime API for endpoint "unix://${socket}"`;
const dial = (socket) =>
  `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial unix ${socket}: connect: no such file or directory"`;
const refused = (socket) => exits(`${validate(socket)}: ${dial(socket)}`);

const SOCKET = '/run/containerd/containerd.sock';
const UNKNOWN = 'rpc error: code = Unimplemented desc = unknown service runtime.v1.RuntimeService';
const NO_CRI = exits(`${validate(SOCKET)}: ${UNKNOWN}`);
const NO_NETWORK = 'NetworkReady=false reason:NetworkPluginNotReady message:';
const NOT_READY = kubelet(
  `"Container runtime network not ready" networkReady="${NO_NETWORK}Network plugin returns error: cni plugin not initialized"`,
);
const OCI = 'failed to create containerd task: failed to create shim task: OCI runtime create failed: ';
const HALF_WRITTEN = logrus(
  'containerd',
  'error',
  'failed to reload cni configuration after receiving fs change event(WRITE "/etc/cni/net.d/10-calico.conflist")',
  'cni config load failed: failed to load CNI config list file /etc/cni/net.d/10-calico.conflist: error parsing configuration list: unexpected end of JSON input: invalid cni config: failed to load cni config',
);
const REGISTERED = kubelet('"Successfully registered node" node="worker-2"');
const STALLED = 'PLEG is not healthy: pleg was last seen active 4m2.1s ago; threshold is 3m0s';

const EXCERPTS = {
  'runtime-down': {
    'containerd at the start': [refused(SOCKET)],
    'CRI-O at the start': [refused('/var/run/crio/crio.sock')],
    'cri-dockerd beside a containerd that runs': [
      logrus('containerd', 'info', 'containerd successfully booted in 0.04s'),
      logrus('dockerd', 'info', 'Daemon has completed initialization'),
      refused('/run/cri-dockerd.sock'),
    ],
    dockershim: [
      klog(
        'failed to run Kubelet: failed to create kubelet: failed to get docker version: Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
      ),
    ],
    'only the condition': [
      '  Ready   False   Mon, 04 May 2026 03:12:10 +0000   Mon, 04 May 2026 03:02:10 +0000   KubeletNotReady   container runtime is down',
    ],
    kubeadm: [
      `\t[ERROR CRI]: container runtime is not running: output: time="2026-05-04T03:12:10Z" level=fatal msg=${JSON.stringify(`${validate(SOCKET)}: ${dial(SOCKET)}`)}`,
    ],
    k3s: [logrus('k3s', 'info', `Waiting for containerd startup: ${dial('/run/k3s/containerd/containerd.sock')}`)],
    'a program that cannot be run': [
      from('systemd')('containerd.service: Main process exited, code=exited, status=203/EXEC'),
    ],
  },
  'runtime-cri-disabled': {
    'a 1.24 kubelet': [
      exits(`failed to create kubelet: get remote runtime typed version failed: ${UNKNOWN.replace('v1', 'v1alpha2')}`),
    ],
    kubeadm: [
      `\t[ERROR CRI]: container runtime is not running: output: time="2026-05-04T03:12:10Z" level=fatal msg=${JSON.stringify(`${validate(SOCKET)}: ${UNKNOWN}`)}`,
    ],
    'a line that the pager cut': [`${NO_CRI.slice(0, NO_CRI.indexOf('emented'))}>`],
    'a plugin that fails': [
      criFails(
        'failed to create CRI service: failed to create stream server: failed to get stream server address: no default routes found',
      ),
      NO_CRI,
    ],
  },
  'runtime-endpoint-wrong': {
    "dockershim's socket after 1.24": [
      exits(`unable to determine runtime API version: ${dial('/var/run/dockershim.sock')}`),
    ],
    'a slip in the path': [refused('/run/containerd.sock')],
    'a runtime that the log never mentions': [
      logrus('containerd', 'info', 'containerd successfully booted in 0.04s'),
      refused('/var/run/crio/crio.sock'),
    ],
    'no endpoint in the config': [
      failed(
        'command failed',
        'failed to validate kubelet configuration, error: invalid configuration: the containerRuntimeEndpoint was not specified or empty, path: &TypeMeta{}',
      ),
    ],
    'another runtime than the last run used': [
      kubelet('"Container runtime initialized" containerRuntime="containerd" version="1.7.27" apiVersion="v1"'),
      refused('/var/run/crio/crio.sock').replace('[812]', '[930]'),
    ],
  },
  'runtime-too-old': {
    'containerd 1.5': [`${logrus('containerd', 'info', 'starting containerd')} revision= version=1.5.9`, NO_CRI],
    'CRI-O': [exits(`${validate('/var/run/crio/crio.sock')}: ${UNKNOWN}`)],
    'cri-dockerd below a new Docker': [
      logrus(
        'cri-dockerd',
        'fatal',
        'failed to get docker version from dockerd: Error response from daemon: client version 1.43 is too old. Minimum supported API version is 1.44, please upgrade your client to a newer version',
      ),
      refused('/run/cri-dockerd.sock'),
    ],
  },
  'runtime-config-invalid': {
    'mirrors beside config_path': [
      criFails('invalid plugin config: `mirrors` cannot be set when `config_path` is provided'),
      NO_CRI,
    ],
    'an import of k0s': [
      from('k0s')(
        '[invalid containerd configuration in "/etc/k0s/containerd.d/gpu.toml": unsupported containerd configuration version: expected 3, got 2]',
      ),
    ],
    'a short plugin name': [
      from('containerd')(
        'containerd: failed to load TOML from /etc/containerd/config.toml: invalid disabled plugin URI "cri" expect io.containerd.x.vx',
      ),
      refused(SOCKET),
    ],
    'CRI-O': [logrus('crio', 'fatal', "validating runtime config: conmon cgroup should be 'pod' or a systemd slice")],
    'daemon.json': [
      from('dockerd')(
        "unable to configure the Docker daemon with file /etc/docker/daemon.json: invalid character '}' looking for beginning of object key string",
      ),
      from('systemd')('docker.service: Main process exited, code=exited, status=1/FAILURE'),
    ],
  },
  'runtime-state-corrupt': {
    'a page': [
      from('containerd')('panic: assertion failed: Page expected to be: 71, but self identifies as 0'),
      refused(SOCKET),
    ],
    'a panic in the database': [
      from('containerd')('panic: runtime error: slice bounds out of range [::3100000000] with length 2147483647'),
      from('containerd')('go.etcd.io/bbolt.(*leafPageElement).key(...)'),
    ],
    'containerd run by hand': [
      'panic: invalid freelist page: 0, page type is unknown<00>',
      'github.com/containerd/containerd/metadata.(*DB).Init(0xc0001, {0x5611, 0xc0002})',
    ],
    'a snapshot that is gone': [
      sandbox(
        'failed to create containerd container: failed to stat parent: stat /var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots/1/fs: no such file or directory',
      ),
    ],
    'CRI-O': [sandbox('error creating pod sandbox with name "k8s_web-0_shop_1f0c_0": layer not known')],
  },
  'runtime-snapshotter-unsupported': {
    'XFS without d_type': [
      logrus(
        'containerd',
        'warning',
        'failed to load plugin io.containerd.snapshotter.v1.overlayfs',
        '/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs does not support d_type. If the backing filesystem is xfs, please reformat with ftype=1 to enable d_type support',
      ),
      NO_CRI,
    ],
    'overlay on overlay': [
      sandbox(
        'failed to create containerd task: failed to create shim task: failed to mount rootfs component &{overlay overlay [index=off workdir=/var/lib/containerd/w]}: invalid argument: unknown',
      ),
    ],
    'CRI-O on ZFS': [
      logrus(
        'crio',
        'fatal',
        "validating root config: failed to get store to set defaults: 'overlay' is not supported over zfs, a mount_program is required: backing file system is unsupported for this graph driver",
      ),
    ],
    Docker: [from('dockerd')('failed to start daemon: error initializing graphdriver: driver not supported')],
  },
  'oci-runtime-broken': {
    'an old libseccomp': [
      sandbox(
        `${OCI}unable to retrieve OCI runtime error: runc did not terminate successfully: exit status 127: runc: symbol lookup error: runc: undefined symbol: seccomp_notify_respond`,
      ),
    ],
    'a GPU runtime': [
      sandbox(
        `${OCI}unable to retrieve OCI runtime error: fork/exec /usr/bin/nvidia-container-runtime: no such file or directory: unknown`,
      ),
    ],
    'the shim': [
      sandbox(
        'failed to create containerd task: failed to start shim: failed to resolve runtime path: runtime "io.containerd.runc.v2" binary not installed "containerd-shim-runc-v2": file does not exist: unknown',
      ),
    ],
    conmon: [
      logrus(
        'crio',
        'fatal',
        'validating runtime config: monitor fields translation: failed to translate monitor fields for runtime crun: exec: "conmon": executable file not found in $PATH',
      ),
      refused('/var/run/crio/crio.sock'),
    ],
    'a daemon older than its shim': [
      sandbox(
        'failed to create containerd task: failed to start shim: start failed: unsupported shim version (3): not implemented',
      ),
    ],
    'the BPF limit': [
      sandbox(
        `${OCI}runc create failed: unable to start container process: unable to init seccomp: error loading seccomp filter into kernel: error loading seccomp filter: errno 524: unknown`,
      ),
    ],
  },
  'runtime-handler-missing': {
    'CRI-O': Array(3).fill(sandbox('failed to find runtime handler kata from runtime list map[crun:0xc0001]')),
  },
  'sandbox-image-unavailable': {
    dockershim: [
      klog(
        'RunPodSandbox from runtime service failed: rpc error: code = Unknown desc = failed pulling image "k8s.gcr.io/pause:3.2": Error response from daemon: Get https://k8s.gcr.io/v2/: net/http: request canceled while waiting for connection',
      ),
    ],
    'CRI-O': [
      sandbox(
        'creating pod sandbox with name "k8s_web-0_shop_1f0c_0": initializing source docker://registry.k8s.io/pause:3.9: pinging container registry registry.k8s.io: Get "https://registry.k8s.io/v2/": dial tcp 203.0.113.9:443: i/o timeout',
      ),
    ],
    "a mirror's certificate": [
      sandbox(
        'failed to get sandbox image "mirror.example/pause:3.10": failed to pull image "mirror.example/pause:3.10": failed to do request: Head "https://mirror.example/v2/pause/manifests/3.10": tls: failed to verify certificate: x509: certificate signed by unknown authority',
      ),
      NOT_READY,
    ],
  },
  'pleg-unhealthy': {
    'an old kubelet': [klog(`skipping pod synchronization - [${STALLED}]`)],
    'a runtime that hangs': [
      failed(
        'ListPodSandbox with filter from runtime service failed',
        'rpc error: code = DeadlineExceeded desc = context deadline exceeded',
      ),
      failed('Skipping pod synchronization', `[container runtime is down, ${STALLED}]`),
    ],
  },
  'cni-config-missing': {
    dockershim: [
      klog('Unable to update cni config: no networks found in /etc/cni/net.d'),
      klog(
        `Container runtime network not ready: ${NO_NETWORK}docker: network plugin is not ready: cni config uninitialized`,
      ),
    ],
    'CRI-O': [
      kubelet(
        `"Container runtime network not ready" networkReady="${NO_NETWORK}No CNI configuration file in /etc/cni/net.d/. Has your network provider started?"`,
      ),
    ],
    'the condition above older events': [
      `  Ready   False   Mon, 04 May 2026 03:12:10 +0000   Mon, 04 May 2026 03:02:10 +0000   KubeletNotReady   container runtime network not ready: ${NO_NETWORK}Network plugin returns error: cni plugin not initialized`,
      '  Normal  NodeReady  50m  kubelet  Node worker-2 status is now: NodeReady',
    ],
    flannel: [
      network(
        'plugin type="flannel" failed (add): loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory',
      ),
    ],
  },
  'cni-config-invalid': {
    'a file cut short': [HALF_WRITTEN, NOT_READY],
    'a teardown without cniVersion': [
      failed(
        'StopPodSandbox from runtime service failed',
        'rpc error: code = Unknown desc = failed to destroy network for sandbox "7c1e0b5d92aa": invalid version "": the version is empty',
      ),
    ],
    'old plugins': [
      network(
        'plugin type="bridge" failed (add): incompatible CNI versions; config is "1.0.0", plugin supports ["0.1.0" "0.2.0" "0.3.0" "0.3.1" "0.4.0"]',
      ),
    ],
    'no cniVersion': [
      klog('Error validating CNI config &{cbr0  false}: [plugin flannel does not support config version ""]'),
      klog('Unable to update cni config: no valid networks found in /etc/cni/net.d'),
    ],
  },
  'cni-binary-missing': {
    dockershim: [
      klog(
        'Error validating CNI config list {"name": "cbr0"}: [failed to find plugin "flannel" in path [/opt/cni/bin]]',
      ),
      klog('Unable to update cni config: no valid networks found in /etc/cni/net.d'),
    ],
    'another architecture': [
      network(
        'plugin type="loopback" failed (add): netplugin failed with no error message: fork/exec /opt/cni/bin/loopback: exec format error',
      ),
    ],
  },
  'cni-agent-down': {
    'aws-node': [
      network(
        'plugin type="aws-cni" name="aws-cni" failed (add): add cmd: Error received from AddNetwork gRPC call: rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:50051: connect: connection refused"',
      ),
    ],
  },
  'pod-ips-exhausted': {
    'aws-node': [
      network(
        'plugin type="aws-cni" name="aws-cni" failed (add): add cmd: failed to assign an IP address to container',
      ),
    ],
  },
  'resolv-conf-missing': {
    'an event': [
      '  Warning  FailedCreatePodSandBox  4s (x9 over 2m)  kubelet  Failed to create pod sandbox: open /run/systemd/resolve/resolv.conf: no such file or directory',
    ],
  },
};

const HARMLESS = {
  "cAdvisor's probes": [
    kubelet(
      'Registration of the crio container factory failed: Get "http://%2Fvar%2Frun%2Fcrio%2Fcrio.sock/info": dial unix /var/run/crio/crio.sock: connect: no such file or directory',
    ),
    kubelet(
      'Registration of the docker container factory failed: failed to validate Docker info: Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
    ),
  ],
  'snapshotters that are skipped': [
    logrus(
      'containerd',
      'warning',
      'failed to load plugin io.containerd.snapshotter.v1.devmapper',
      'devmapper not configured',
    ),
    logrus(
      'containerd',
      'info',
      'skip loading plugin "io.containerd.snapshotter.v1.zfs"...',
      'path /var/lib/containerd/io.containerd.snapshotter.v1.zfs must be a zfs filesystem to be used with the zfs snapshotter: skip plugin',
    ),
  ],
  "a CSI driver's socket": [kubelet(`connection failed: ${dial('/var/lib/kubelet/plugins/disk.example/csi.sock')}`)],
  'a restart of containerd': [
    failed('Failed to list pod sandboxes', dial(SOCKET)),
    logrus('containerd', 'info', 'containerd successfully booted in 0.04s'),
  ],
  'k3s waiting for containerd': [
    logrus('k3s', 'info', `Waiting for containerd startup: ${UNKNOWN}`),
    logrus('k3s', 'info', 'containerd is now running'),
  ],
  'an old kubelet that starts': [
    klog(
      'skipping pod synchronization - [container runtime is down PLEG is not healthy: pleg was last seen active 2562047h47m16.854775807s ago; threshold is 3m0s]',
    ),
  ],
  'a new kubelet that starts': [
    failed(
      'Skipping pod synchronization',
      '[container runtime status check may not have completed yet, PLEG is not healthy: pleg has yet to be successful]',
    ),
  ],
  'a probe that times out': [
    failed(
      'ExecSync cmd from runtime service failed',
      'rpc error: code = DeadlineExceeded desc = failed to exec in container: timeout 1s exceeded: context deadline exceeded',
    ),
  ],
  "an application's command": [
    container(
      `RunContainerError: "${OCI}runc create failed: unable to start container process: exec: "serve": executable file not found in $PATH: unknown"`,
    ),
  ],
  "an application's image": [container('ErrImagePull: "failed to pull image "shop.example/web:9": not found"')],
  "a pod's own memory limit": [
    sandbox(
      `${OCI}runc create failed: unable to start container process: container init was OOM-killed (memory limit too low?): unknown`,
    ),
  ],
  'a name that a slow call still holds': [
    sandbox(
      'failed to reserve sandbox name "web-0_shop_1f0c_0": name "web-0_shop_1f0c_0" is reserved for "7c1e0b5d92aa"',
    ),
  ],
  'a network that comes up': [
    HALF_WRITTEN,
    NOT_READY,
    REGISTERED,
    kubelet('"Fast updating node status as it just became ready"'),
  ],
  'a file that was being written': [REGISTERED, HALF_WRITTEN],
  'Docker failing beside the runtime in use': [
    kubelet('"Container runtime initialized" containerRuntime="containerd" version="1.7.27" apiVersion="v1"'),
    from('systemd')('docker.service: Main process exited, code=exited, status=1/FAILURE'),
  ],
  'crictl without an endpoint': [
    `WARN[0000] runtime connect using default endpoints: [unix:///var/run/dockershim.sock unix://${SOCKET}].`,
    `ERRO[0000] ${validate('/var/run/dockershim.sock')}: ${dial('/var/run/dockershim.sock')}`,
    klog(`"Status from runtime service failed" err=${JSON.stringify(dial('/var/run/dockershim.sock'))}`),
  ],
  'too many nameservers': [
    failed('Nameserver limits exceeded', 'Nameserver limits were exceeded, some nameservers have been omitted'),
  ],
};

async function blamed(lines) {
  const { findings } = await diagnose(layOut({ journal: `${lines.join('\n')}\n` }));
  return findings.filter(({ role }) => role === 'root-cause' || role === 'next-blocker').map(({ cause }) => cause.id);
}

const rows = Object.entries(EXCERPTS).flatMap(([id, cases]) =>
  Object.entries(cases).map(([name, lines]) => ({ id, name, lines })),
);

test.for(rows)('$id: $name', async ({ id, lines }) => {
  expect(await blamed(lines)).toEqual([id]);
});

test.for(Object.entries(HARMLESS))('no fault: %s', async ([, lines]) => {
  expect(await blamed(lines)).toEqual([]);
});

test("a bare panic of the database is etcd's as likely as containerd's", async () => {
  expect(await blamed(['panic: invalid page type: 0: 4'])).not.toContain('runtime-state-corrupt');
});
