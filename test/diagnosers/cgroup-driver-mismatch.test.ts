import { expect, test } from 'vitest';
import { diagnose, layOut, roles } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';
import { contents } from '../support/scratch.ts';

const ID = 'cgroup-driver-mismatch';
const TOML = '/etc/containerd/config.toml';
const V2 = 'plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc';
const V3 = "plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc";
const options = (table, value) =>
  `[${table}]\nruntime_type = "io.containerd.runc.v2"\n[${table}.options]\nSystemdCgroup = ${value}\n`;
const endpoint = (socket) => ({
  '/etc/default/kubelet': `KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix://${socket}\n`,
});

/** The healthy node, whose kubelet says systemd, with no log. */
function node(kubelet, program, version, files) {
  const versions = {
    'commands/kubelet-version.txt': `Kubernetes v${kubelet}\n`,
    [`commands/${program}-version.txt`]: `${program} v${version}\n`,
  };
  return layOut({ base: 'healthy', journal: '', files: { ...versions, ...files } });
}

async function changes(laidOut) {
  const before = contents(laidOut.root);
  const verdict = await diagnose(laidOut);
  expect(roles(verdict)[ID]).toBe('root-cause');
  fileFix(verdict.findings[0].assessment.fixes[0], verdict.node, laidOut.root).apply();
  expect(roles(await diagnose(laidOut))[ID]).toBeUndefined();
  return Object.fromEntries(
    Object.entries(contents(laidOut.root)).flatMap(([path, text]) =>
      text === before[path] ? [] : [[`/${path}`, text]],
    ),
  );
}

test('config version 3 under a kubelet that does not ask: the version 2 table has no effect', async () => {
  const text = (value) => `version = 3\n${options(V2, true)}${options(V3, value)}`;
  expect(await changes(node('1.30.3', 'containerd', '2.0.4', { [TOML]: text(false) }))).toEqual({ [TOML]: text(true) });
});

test('only the default handler counts', async () => {
  const text = (value) => `version = 2\n${options(V2.replace(/runc$/, 'other'), false)}${options(V2, value)}`;
  expect(await changes(node('1.34.3', 'containerd', '1.7.27', { [TOML]: text(false) }))).toEqual({
    [TOML]: text(true),
  });
});

test('in 1.7 an import replaces the whole table, so the key goes into the import', async () => {
  const registry = '[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/containerd/certs.d"\n';
  const files = {
    [TOML]: `version = 2\nimports = ["conf.d/*.toml"]\n${options(V2, true)}`,
    '/etc/containerd/conf.d/registry.toml': `version = 2\n${registry}`,
  };
  expect(await changes(node('1.30.3', 'containerd', '1.7.27', files))).toEqual({
    '/etc/containerd/conf.d/registry.toml': `version = 2\n${registry}${options(V2, true)}`,
  });
  expect(roles(await diagnose(node('1.30.3', 'containerd', '2.0.4', files)))[ID]).toBeUndefined();
});

test('CRI-O: the drop-in that wins', async () => {
  const conf = (driver) => `[crio.runtime]\ncgroup_manager = "${driver}"\nconmon_cgroup = "pod"\n`;
  const files = {
    ...endpoint('/var/run/crio/crio.sock'),
    '/etc/crio/crio.conf': conf('systemd'),
    '/etc/crio/crio.conf.d/20-site': conf('cgroupfs'),
  };
  expect(await changes(node('1.30.3', 'crio', '1.30.0', files))).toEqual({
    '/etc/crio/crio.conf.d/20-site': conf('systemd'),
  });
  expect(roles(await diagnose(node('1.31.4', 'crio', '1.31.0', files)))[ID]).toBeUndefined();
});

test('Docker: one option of daemon.json', async () => {
  const json = (driver) => `{\n  "log-driver": "json-file",\n  "exec-opts": ["native.cgroupdriver=${driver}"]\n}\n`;
  const files = { ...endpoint('/run/cri-dockerd.sock'), '/etc/docker/daemon.json': json('cgroupfs') };
  expect(await changes(node('1.30.3', 'cri-dockerd', '0.3.15', files))).toEqual({
    '/etc/docker/daemon.json': json('systemd'),
  });
});

test('where the runtime decides, differing files are no fault', async () => {
  const laidOut = node('1.34.3', 'containerd', '2.1.3', { [TOML]: `version = 3\n${options(V3, false)}` });
  expect(roles(await diagnose(laidOut))[ID]).toBeUndefined();
});
