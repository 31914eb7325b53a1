/** What the files alone show of the runtime and the pod network, and what the fixes make of them. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, layOut, roles } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';

const TOML = '/etc/containerd/config.toml';
const CNI = '/etc/cni/net.d';
const CRI = 'plugins."io.containerd.grpc.v1.cri"';
const RUNC = `${CRI}.containerd.runtimes.runc`;
const GOOD = `version = 2\n[${RUNC}]\nruntime_type = "io.containerd.runc.v2"\n[${RUNC}.options]\nSystemdCgroup = true\n`;
const BRIDGE = '{ "cniVersion": "1.0.0", "name": "pods", "plugins": [{ "type": "bridge" }] }';
const PROGRAMS = {
  '/usr/bin/containerd': '',
  '/usr/sbin/runc': '',
  '/opt/cni/bin/bridge': '',
  '/opt/cni/bin/host-local': '',
};

/** A whole disk, with no log. */
function disk(files, without = [], remove = []) {
  const programs = Object.entries(PROGRAMS).filter(([path]) => !without.includes(path));
  return layOut({
    base: 'healthy',
    journal: '',
    complete: true,
    remove,
    files: { ...Object.fromEntries(programs), ...files },
  });
}

async function rootCause(laidOut) {
  return reportOf(await diagnose(laidOut)).findings.find(({ role }) => role === 'root-cause');
}

/** The config after the first fix, which must leave no fault. */
async function repaired(id, laidOut) {
  const verdict = await diagnose(laidOut);
  expect(roles(verdict)[id]).toBe('root-cause');
  fileFix(verdict.findings[0].assessment.fixes[0], verdict.node, laidOut.root).apply();
  expect(await rootCause(laidOut)).toBeUndefined();
  return readFileSync(laidOut.locate(TOML), 'utf8');
}

test('a whole healthy disk has no fault', async () => {
  expect(await rootCause(disk({}))).toBeUndefined();
});

test('a table that was appended again gives its values to the first', async () => {
  const text = `${GOOD.replace('true', 'false')}[debug]\nlevel = "info"\n[${RUNC}.options]\nSystemdCgroup = true\n`;
  expect(await repaired('runtime-config-invalid', disk({ [TOML]: text }))).toBe(`${GOOD}[debug]\nlevel = "info"\n`);
});

test('any other syntax error is left to the operator, with its line', async () => {
  const found = await rootCause(disk({ [TOML]: `${GOOD}level = info\n` }));
  expect(found).toMatchObject({ id: 'runtime-config-invalid', evidence: [{ line: 6 }], fixes: [{ risk: 'manual' }] });
});

test('version 2 refuses the short name of the plugin', async () => {
  expect(await repaired('runtime-config-invalid', disk({ [TOML]: `disabled_plugins = ["cri"]\n${GOOD}` }))).toContain(
    'disabled_plugins = []',
  );
});

test("the old shim's cgroup key is removed", async () => {
  const laidOut = disk({ [TOML]: `${GOOD}[${CRI}]\nsystemd_cgroup = true\n` });
  expect(await repaired('runtime-config-invalid', laidOut)).toBe(`${GOOD}[${CRI}]\n`);
});

test.for(['1.6.20', '2.1.4'])("one fix of Docker's file leaves containerd %s usable", async (version) => {
  const files = {
    [TOML]: 'disabled_plugins = ["cri", "zfs"]\n',
    'commands/containerd-version.txt': `containerd v${version}\n`,
  };
  const text = await repaired('runtime-cri-disabled', disk(files));
  expect(text).toContain('disabled_plugins = ["zfs"]');
  expect(text).toContain('sandbox_image = "registry.k8s.io/pause:3.10.1"');
});

test('under Docker the plugin is off by design', async () => {
  const flag = 'KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix:///run/cri-dockerd.sock\n';
  const laidOut = layOut({
    base: 'healthy',
    journal: '',
    files: { [TOML]: 'disabled_plugins = ["cri"]\n', '/etc/default/kubelet': flag },
  });
  expect(await rootCause(laidOut)).toBeUndefined();
});

test('a GPU runtime that is gone gives way to runc, and gVisor does not', async () => {
  const naming = (program) => disk({ [TOML]: `${GOOD}BinaryName = "${program}"\n` });
  expect(await repaired('oci-runtime-broken', naming('/usr/bin/nvidia-container-runtime'))).toContain('"runc"');
  expect(await rootCause(naming('/usr/bin/runsc'))).toMatchObject({
    id: 'oci-runtime-broken',
    fixes: [{ risk: 'manual' }],
  });
});

test.for([
  ['oci-runtime-broken', '/usr/sbin/runc'],
  ['cni-binary-missing', '/opt/cni/bin/host-local'],
])('%s without %s', async ([id, path]) => {
  expect(await rootCause(disk({}, [path]))).toMatchObject({ id });
});

test('an empty CNI folder', async () => {
  expect(await rootCause(disk({}, [], [`${CNI}/10-bridge.conflist`]))).toMatchObject({ id: 'cni-config-missing' });
});

test('a bad CNI file that sorts last is never read', async () => {
  expect(await rootCause(disk({ [`${CNI}/99-later.conflist`]: '{' }))).toBeUndefined();
});

test.for([
  ['05-cilium.conflist', '10-bridge.conflist'],
  ['05-mine.conflist', '07-podman-bridge.conflist'],
])('%s is not set aside in favour of %s', async ([bad, next]) => {
  const found = await rootCause(disk({ [`${CNI}/${bad}`]: '', [`${CNI}/${next}`]: BRIDGE }));
  expect(found).toMatchObject({ id: 'cni-config-invalid', fixes: [{ risk: 'manual' }] });
});

test('the pause image that the node has takes the place of the one it lacks', async () => {
  const laidOut = layOut({
    name: 'sandbox-image-unavailable',
    base: 'healthy',
    files: { 'commands/ctr-images.txt': 'mirror.example/pause:3.9\n' },
  });
  const [fix] = (await rootCause(laidOut)).fixes;
  expect(fix.risk).toBe('safe');
  expect(fix.commands.join('\n')).toContain('pause:3.9');
});

test('resolvConf is not pointed at a stub resolver', async () => {
  const laidOut = layOut({
    name: 'resolv-conf-missing',
    base: 'healthy',
    files: { '/etc/resolv.conf': 'nameserver 127.0.0.53\n' },
  });
  expect(await rootCause(laidOut)).toMatchObject({ id: 'resolv-conf-missing', fixes: [{ risk: 'manual' }] });
});
