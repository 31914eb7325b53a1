import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FAIL_CGROUP_V1 } from '../../src/fixes/cgroup-v1.ts';
import { printFix } from '../../src/fixes/commands.ts';
import { pathOf } from '../../src/fixes/fix.ts';
import { placeOf } from '../../src/fixes/plan.ts';
import { CGROUP_DRIVER } from '../../src/node/cgroup-driver.ts';
import { distribution, journalUnits } from '../../src/node/distribution.ts';
import { nodeName } from '../../src/node/identity.ts';
import { kubeletSetting } from '../../src/node/kubelet-settings.ts';
import { kubeletVersion } from '../../src/node/kubelet-version.ts';
import { runtime } from '../../src/node/runtime.ts';
import { asBoolean } from '../../src/syntax/values.ts';
import { diagnose, JOURNALS, layOut } from '../support/cases.ts';
import { put } from '../support/scratch.ts';
import { applied, CONFIG, nodeWith, service } from './support.ts';

const K3S = '/var/lib/rancher/k3s/agent';
const RKE2 = '/var/lib/rancher/rke2/agent';
const SNAP = '/var/snap/microk8s/current/args';
const UNITS = '/etc/systemd/system';
const CONTAINERD = '/etc/containerd/config.toml';
const OFF = ['SystemdCgroup = true', 'SystemdCgroup = false'];
const TEMPLATE = `version = 2
{{ if .NodeConfig.SELinux }}
{{ end }}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = false
`;

const USUAL = {
  unit: 'kubelet',
  program: 'kubelet',
  manifests: '/etc/kubernetes/manifests',
  config: '/var/lib/kubelet/config.yaml',
  mismatch: { replace: { [CONTAINERD]: OFF } },
  driverFile: CONTAINERD,
  runtimeUnit: 'containerd',
  manual: false,
  keptIn: undefined,
};

const rancher = (id, agent) => ({
  id,
  unit: `${id}-agent`,
  program: id,
  runtimeUnit: `${id}-agent`,
  manifests: `${agent}/pod-manifests`,
  config: `/etc/rancher/${id}/config.yaml.d/zz-notready-fail-cgroupv1.yaml`,
  mismatch: {
    replace: { [`${agent}/etc/containerd/config.toml`]: OFF },
    files: { [`${agent}/etc/containerd/config.toml.tmpl`]: TEMPLATE },
  },
  driverFile: `${agent}/etc/containerd/config.toml.tmpl`,
});

const NODES = [
  { id: 'kind', keptIn: 'kubeadmConfigPatches' },
  { id: 'kubespray', config: '/etc/kubernetes/kubelet-config.yaml', keptIn: 'kubelet_fail_cgroup_v1: false' },
  { id: 'eks', config: '/etc/kubernetes/kubelet/config.json', keptIn: 'spec.kubelet.config' },
  { id: 'deckhouse', program: 'd8-kubelet-forker', runtimeUnit: 'containerd-deckhouse', manual: true },
  {
    id: 'openshift',
    program: 'kubenswrapper',
    config: '/etc/kubernetes/kubelet.conf',
    mismatch: {
      replace: { '/etc/crio/crio.conf.d/00-default': ['"systemd"', '"cgroupfs"'] },
      files: { 'commands/kubelet-version.txt': 'Kubernetes v1.30.4' },
    },
    driverFile: '/etc/crio/crio.conf.d/00-default',
    runtimeUnit: 'crio',
    manual: true,
  },
  rancher('k3s', K3S),
  rancher('rke2', RKE2),
  {
    id: 'k0s',
    unit: 'k0sworker',
    program: 'k0s',
    runtimeUnit: 'k0sworker',
    config: `${UNITS}/k0sworker.service`,
    keptIn: 'workerProfiles',
    mismatch: { replace: { '/run/k0s/kubelet/config.yaml': ['failSwapOn', 'cgroupDriver: systemd\nfailSwapOn'] } },
    driverFile: '/etc/k0s/containerd.d/zz-notready-SystemdCgroup.toml',
    staticPods: { [`${UNITS}/k0sworker.service`]: ['--v=2', '--pod-manifest-path=/etc/kubernetes/manifests'] },
  },
  {
    id: 'microk8s',
    unit: 'snap.microk8s.daemon-kubelite',
    program: 'microk8s.daemon-kubelite',
    runtimeUnit: 'snap.microk8s.daemon-containerd',
    config: `${SNAP}/kubelet`,
    mismatch: { replace: { [`${SNAP}/kubelet`]: ['--fail-swap-on', '--cgroup-driver=systemd\n--fail-swap-on'] } },
    driverFile: `${SNAP}/containerd-template.toml`,
    staticPods: {
      [`${SNAP}/kubelet`]: ['--fail-swap-on', '--pod-manifest-path /etc/kubernetes/manifests\n--fail-swap-on'],
    },
  },
].map((one): any => ({ ...USUAL, ...one, base: `distribution-${one.id}` }));

const V1 = { '/proc/mounts': 'tmpfs /sys/fs/cgroup tmpfs ro,mode=755 0 0\n' };
const POD = `apiVersion: v1
kind: Pod
metadata:
  name: backup
spec:
  containers:
    - name: backup
      image: backup:1
      envFrom:
        - secretRef:
            name: backup
`;
const refusal = (program) =>
  `Jan 02 09:10:00 node1 ${program}[910]: E0102 09:10:00.000000     910 run.go:72] "command failed" err="failed to validate kubelet configuration, error: kubelet is configured to not run on a host using cgroup v1. cgroup v1 support is unsupported and will be removed in a future release"\n`;

async function rootCause(laidOut, id) {
  const { node, findings } = await diagnose(laidOut);
  expect([findings[0]?.cause.id, findings[0]?.role]).toEqual([id, 'root-cause']);
  const { fixes } = findings[0].assessment;
  const printed = fixes.map((fix) => printFix(fix, placeOf(node)));
  const later = fixes.slice(1).flatMap(({ steps }) => steps.map((step: any) => step.text));
  return { node, steps: fixes[0].steps, ...printed[0], later: later.join(' ') };
}

describe.for(NODES)('$id', (expected) => {
  const { id, base, unit, program } = expected;

  test('is told from its files, and is healthy', async () => {
    const { node, status } = await diagnose(layOut({ base }));
    expect(distribution(node)).toMatchObject({ id, unit, assumed: false });
    expect(runtime(node).unit).toBe(expected.runtimeUnit);
    expect(journalUnits(node)).toEqual(expect.arrayContaining([unit, expected.runtimeUnit]));
    expect(kubeletVersion(node)).toEqual({ version: '1.35.2', current: true });
    expect(status).toBe('healthy');
    expect(distribution(await nodeWith({ base, remove: ['journal.txt'] })).id).toBe(id);
  });

  test('cgroup v1 is allowed in the right file', async () => {
    const laidOut = layOut({
      base,
      files: { ...V1, 'commands/kubelet-version.txt': 'Kubernetes v1.35.2' },
      remove: id === 'rke2' ? [`${RKE2}/logs`] : [],
      journal: `Jan 02 09:09:59 node1 systemd[1]: ${unit}.service: Scheduled restart job.\nJan 02 09:09:59 node1 systemd[1]: ${unit}.service: Failed with result 'exit-code'.\n${refusal(program)}`,
    });
    const fix = await rootCause(laidOut, 'cgroup-v1-refused');
    expect(fix.risk).toBe(expected.manual ? 'manual' : 'safe');
    expect(fix.commands.at(-1)).toBe(`systemctl restart ${unit}`);
    expect(fix.later).toContain(expected.keptIn ?? '');
    expect(fix.later).not.toContain('data.kubelet');
    const { changed, node } = await applied(laidOut, fix.node, fix.steps);
    expect(changed).toEqual([expected.config]);
    expect(asBoolean(kubeletSetting(node, FAIL_CGROUP_V1)?.value)).toBe(false);
  });

  test("a driver mismatch is fixed at the source of the runtime's config", async () => {
    const laidOut = layOut({ base, ...expected.mismatch });
    const fix = await rootCause(laidOut, 'cgroup-driver-mismatch');
    expect(fix.risk).toBe(expected.manual ? 'manual' : 'disruptive');
    expect(fix.commands).toContain(`systemctl restart ${expected.runtimeUnit}`);
    const { changed, text } = await applied(laidOut, fix.node, fix.steps);
    expect(changed).toEqual([expected.driverFile]);
    expect(text).toMatch(/runc\.options\]\s+SystemdCgroup = true|cgroup_manager = "systemd"/);
  });

  test('a static pod with a Secret is found in its folder', async () => {
    const path = `${expected.manifests}/backup.yaml`;
    const laidOut = layOut({ base, replace: expected.staticPods, files: { [path]: POD } });
    const { steps } = await rootCause(laidOut, 'static-pod-api-reference');
    expect(steps.map(pathOf)).toContain(path);
  });
});

describe('with only a log', () => {
  const journalOf = (name) => readFileSync(join(JOURNALS, name, 'journal.txt'), 'utf8');

  test.for(NODES.filter(({ id }) => id !== 'kind' && id !== 'kubespray'))('$id is told', async ({ id, base, unit }) => {
    const node = await nodeWith({ journal: journalOf(base) });
    expect(distribution(node)).toMatchObject({ id, unit, assumed: false });
    expect(runtime(node).kind).toBe(id === 'openshift' ? 'cri-o' : 'containerd');
  });

  test.for([
    ['k3s', 'k3s', '', "'k3s*'"],
    ['rke2', 'rke2', '', "'rke2*'"],
    ['microk8s', 'microk8s.daemon-kubelite', '', 'snap.microk8s.daemon-kubelite'],
    ['eks', 'kubelet', '"Kubelet version" kubeletVersion="v1.34.1-eks-3f9a1c2"', 'kubelet'],
    ['kubespray', 'kubelet', 'FLAG: --config="/etc/kubernetes/kubelet-config.yaml"', 'kubelet'],
  ])('the fix for %s works on its usual files', async ([id, program, sign, unit]) => {
    const journal = `Jan 02 09:00:00 node1 ${program}[1]: ${sign}\n${refusal(program)}`;
    const fix = await rootCause(layOut({ journal }), 'cgroup-v1-refused');
    expect(fix.commands.at(-1)).toBe(`systemctl restart ${unit}`);
    const { node } = await applied(layOut({ base: `distribution-${id}` }), fix.node, fix.steps);
    expect(asBoolean(kubeletSetting(node, FAIL_CGROUP_V1)?.value)).toBe(false);
  });

  test("a kubelet that names another distribution's folder is not that distribution", async () => {
    const journal = 'Jan 02 09:00:00 node1 kubelet[9]: hostPath type check failed: /var/lib/rancher/k3s/agent\n';
    expect(distribution(await nodeWith({ journal }))).toMatchObject({ id: 'kubeadm', assumed: true });
  });

  test.for([
    ['distribution-old-kubelet', '1.18.20', 'docker', 'node1'],
    ['distribution-json-log', '1.35.2', 'cri-o', 'worker-7'],
  ])('%s gives its facts', async ([name, ...facts]) => {
    const node = await nodeWith({ name });
    expect([kubeletVersion(node).version, runtime(node).kind, nodeName(node)]).toEqual(facts);
  });
});

describe('leftovers', () => {
  const PACKAGED = {
    '/usr/lib/systemd/system/kubelet.service': service('ExecStart=/usr/bin/kubelet $KUBELET_KUBEADM_ARGS'),
  };
  const enabled = (unit) => ({ [`${UNITS}/multi-user.target.wants/${unit}.service`]: '' });

  test.for([
    ["k3s's folders on a kubeadm node", 'healthy', { [`${K3S}/x`]: '', '/etc/rancher/k3s/config.yaml': '' }, 'kubeadm'],
    ['a kubelet package that never joined', 'distribution-k3s', { ...PACKAGED, ...enabled('kubelet') }, 'k3s'],
    [
      'a disabled k3s on a kubeadm node',
      'healthy',
      { [`${K3S}/x`]: '', [`${UNITS}/k3s.service`]: service('ExecStart=/bin/k3s server'), ...enabled('kubelet') },
      'kubeadm',
    ],
    [
      'a disabled kubeadm install on a k3s node',
      'distribution-k3s',
      { ...PACKAGED, '/var/lib/kubelet/kubeadm-flags.env': '', ...enabled('k3s-agent') },
      'k3s',
    ],
  ])('%s', async ([, base, files, id]) => {
    expect(distribution(await nodeWith({ base, files, remove: ['journal.txt'] })).id).toBe(id);
  });

  test('of two installed roles, the enabled one counts', async () => {
    const node = await nodeWith({ base: 'distribution-rke2', files: enabled('rke2-agent'), remove: ['journal.txt'] });
    expect(journalUnits(node)).toEqual(['rke2-agent']);
  });

  test('an unknown kubelet beside them is assumed', async () => {
    const files = { [`${K3S}/x`]: '', [`${UNITS}/kubelet.service`]: service('ExecStart=/opt/kubelet --v=2') };
    expect(distribution(await nodeWith({ files }))).toMatchObject({ id: 'kubeadm', assumed: true });
  });
});

describe('k3s and RKE2', () => {
  test('before 1.32, a driver that no file shows convicts nobody', async () => {
    const { node, findings } = await diagnose(
      layOut({ base: 'distribution-k3s', remove: [`${K3S}/etc/kubelet.conf.d`] }),
    );
    expect(kubeletSetting(node, CGROUP_DRIVER)).toBeUndefined();
    expect(kubeletSetting(node, { key: ['failSwapOn'], flag: 'fail-swap-on' })?.value).toBe(false);
    expect(findings).toEqual([]);
  });

  test('without a template, the generated config is left alone', async () => {
    const replace = { [`${K3S}/etc/containerd/config.toml`]: OFF };
    const fix = await rootCause(layOut({ base: 'distribution-k3s', replace }), 'cgroup-driver-mismatch');
    expect(fix.risk).toBe('manual');
    expect(fix.steps.filter(pathOf)).toEqual([]);
  });

  test('a kubelet that RKE2 has started again is healthy', async () => {
    const exit = '2027-01-02T09:00:09.500000+0000 node1 rke2[700]: level=error msg="Kubelet exited: exit status 1"\n';
    const next = '2027-01-02T09:00:22';
    const replace = { 'journal.txt': [next, exit + next] };
    expect((await diagnose(layOut({ base: 'distribution-rke2', replace }))).status).toBe('healthy');
  });

  test('data-dir moves the paths', async () => {
    const laidOut = layOut({ base: 'distribution-rke2' });
    put(laidOut.root, {
      '/etc/rancher/rke2/config.yaml': 'data-dir: /data/rke2/\n',
      '/data/rke2/agent/etc/kubelet.conf.d/00-rke2-defaults.conf': `${CONFIG}maxPods: 7\n`,
    });
    const { node } = await diagnose(laidOut);
    expect(kubeletSetting(node, { key: ['maxPods'] })?.value).toBe(7);
    expect(distribution(node).logFiles[0]).toBe('/data/rke2/agent/logs/kubelet.log');
  });

  test.for([
    ['container-runtime-endpoint: unix:///run/containerd/containerd.sock', 'containerd', 'containerd'],
    ['container-runtime-endpoint: /var/run/crio/crio.sock', 'cri-o', 'crio'],
    ['docker: true', 'docker', 'docker'],
  ])('%s replaces the embedded runtime', async ([option, kind, unit]) => {
    const files = { '/etc/rancher/k3s/config.yaml': option };
    const node = await nodeWith({ base: 'distribution-k3s', files, remove: [K3S, 'journal.txt'] });
    expect(runtime(node)).toMatchObject({ kind, unit, embedded: false });
  });
});
