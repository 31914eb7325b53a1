import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, layOut, roles } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';
import { contents } from '../support/scratch.ts';

const CONFIG = '/var/lib/kubelet/config.yaml';
const FLAGS = '/etc/default/kubelet';
const HEAD = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncgroupDriver: systemd\n';
const node = (files, more = {}) =>
  layOut({
    name: 'cgroup-v1-refused',
    // 1.35 would stop first at the flag --pod-infra-container-image, which kubeadm 1.34 wrote.
    files: {
      'commands/kubelet-version.txt': 'Kubernetes v1.35.2\n',
      '/var/lib/kubelet/kubeadm-flags.env': 'KUBELET_KUBEADM_ARGS=""\n',
      ...files,
    },
    ...more,
  });

/** The files that the first fix changes, afterwards. */
async function fixed(files) {
  const laidOut = node(files);
  const before = contents(laidOut.root);
  const verdict = await diagnose(laidOut);
  expect(roles(verdict)['cgroup-v1-refused']).toBe('root-cause');
  fileFix(verdict.findings[0].assessment.fixes[0], verdict.node, laidOut.root).apply();
  expect(roles(await diagnose(laidOut))['cgroup-v1-refused']).toBe('resolved');
  return Object.fromEntries(
    Object.entries(contents(laidOut.root)).flatMap(([path, text]) =>
      text === before[path] ? [] : [[`/${path}`, text]],
    ),
  );
}

test('the key is added to a config without a final newline', async () => {
  expect(await fixed({ [CONFIG]: HEAD.trimEnd() })).toEqual({ [CONFIG]: `${HEAD}failCgroupV1: false\n` });
});

test.for([0, 2])('a JSON config with indent %i stays JSON', async (indent) => {
  const after = await fixed({ [CONFIG]: JSON.stringify(parse(HEAD), undefined, indent) });
  expect(JSON.parse(after[CONFIG])).toEqual({ ...parse(HEAD), failCgroupV1: false });
});

test('an existing key is replaced, and its comment kept', async () => {
  const text = (value) => `# failCgroupV1: true is the default\nfailCgroupV1: ${value} # ours\n${HEAD}`;
  expect(await fixed({ [CONFIG]: text(true) })).toEqual({ [CONFIG]: text(false) });
});

test.for(['--fail-cgroupv1', '--fail-cgroupv1=true', '--fail_cgroupv1=1'])(
  'the flag %s wins over the file, so it is what changes',
  async (flag) => {
    const files = { [CONFIG]: `${HEAD}failCgroupV1: false\n`, [FLAGS]: `KUBELET_EXTRA_ARGS="${flag} --v=2"\n` };
    expect(await fixed(files)).toEqual({ [FLAGS]: 'KUBELET_EXTRA_ARGS="--fail-cgroupv1=false --v=2"\n' });
  },
);

test('the last drop-in wins over the file', async () => {
  const dropIn = (value) => `${HEAD}failCgroupV1: ${value}\n`;
  const files = {
    [CONFIG]: dropIn(false),
    [FLAGS]: 'KUBELET_EXTRA_ARGS=--config-dir=/etc/k.d\n',
    '/etc/k.d/10-a.conf': dropIn(false),
    '/etc/k.d/20-b.conf': dropIn(true),
    '/etc/k.d/30-c.yaml': dropIn(true),
  };
  expect(await fixed(files)).toEqual({ '/etc/k.d/20-b.conf': dropIn(false) });
});

test.for([
  ['1.34.3', undefined],
  ['1.35.0', 'root-cause'],
])('from the files alone, with the default setting on %s: %s', async ([version, role]) => {
  const laidOut = node({ [CONFIG]: HEAD, 'commands/kubelet-version.txt': `Kubernetes v${version}\n` }, { journal: '' });
  expect(roles(await diagnose(laidOut))['cgroup-v1-refused']).toBe(role);
});

test.for([
  ['ID=debian\nVERSION_ID="12"', '6.1.0', /unified_cgroup_hierarchy=1[^]*update-grub[^]*drain[^]*reboot/],
  [
    'ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="8.10"',
    '4.18.0',
    /older than the 5.8[^]*grubby .*--remove-args=systemd.unified_cgroup_hierarchy=0/,
  ],
  ['ID="centos"\nID_LIKE="rhel fedora"\nVERSION_ID="7"', '3.10.0', /Reinstall/],
  ['ID="amzn"\nVERSION_ID="2"', '5.10.0', /Reinstall/],
] as const)('the stop-gap, the ConfigMap, then the way to v2 for %j', async ([release, kernel, way]) => {
  const laidOut = node({ '/etc/os-release': release, '/proc/version': `Linux version ${kernel}-1` });
  const { fixes } = reportOf(await diagnose(laidOut)).findings[0];
  expect(fixes.map(({ risk }) => risk)).toEqual(['safe', 'manual', 'manual']);
  expect(fixes[0].commands.join()).not.toContain('reboot');
  expect(fixes[1].commands.join()).toContain('kubelet-config');
  expect(fixes[2].commands.join('\n')).toMatch(way);
});
