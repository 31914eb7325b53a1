import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { JOURNALS, layOut } from '../support/cases.ts';
import { notready } from '../support/cli.ts';
import { contents, put, scratch } from '../support/scratch.ts';
import { PLANTED } from './planted.ts';

vi.setConfig({ testTimeout: 300_000 });

const JOURNAL = readFileSync(join(JOURNALS, 'cgroup-v1-refused/journal.txt'), 'utf8');

/** A node without a journal, whose kubelet refuses cgroup v1. */
function brokenNode(files = {}) {
  const { root } = layOut({
    name: 'cgroup-v1-refused',
    ...JSON.parse(readFileSync(join(JOURNALS, 'cgroup-v1-refused/expected.json'), 'utf8')),
  });
  put(root, { '/var/log/syslog': JOURNAL, ...files });
  return root;
}

/** Collects, and unpacks with the system's tar. */
function bundleOf(root, ...options) {
  const folder = scratch();
  const path = join(folder, 'node.tar.gz');
  const run = notready(['collect', '--root', root, '-o', path, ...options]);
  expect(run, run.stderr).toMatchObject({ status: 0 });
  execFileSync('tar', ['-xzf', path, '-C', folder]);
  const unpacked = join(folder, 'notready-bundle');
  const files = contents(unpacked);
  return { ...run, path, unpacked, files, manifest: JSON.parse(files['manifest.json']) };
}

const report = (...args) => JSON.parse(notready(['diagnose', '--json', ...args]).stdout);

test('the bundle is private, has checksums and its verdict, and gives what the node gives', () => {
  const root = brokenNode({ [`/etc/kubernetes/manifests/${'é\\'.repeat(70)}.yaml`]: '' });
  const { path, unpacked, files, stdout } = bundleOf(root);
  expect(stdout).toBe(`${path}\n`);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const checked = execFileSync('sha256sum', ['-c', 'SHA256SUMS'], { cwd: unpacked, encoding: 'utf8' });
  expect(checked.match(/: OK$/gm)).toHaveLength(Object.keys(files).length - 1);
  expect(files['REPORT.md']).toContain('cgroup-v1-refused');
  expect(readFileSync(join(unpacked, 'REPORT.md'), 'utf8')).toBe(
    notready(['diagnose', '--format', 'markdown', path]).stdout,
  );
  expect(report(path)).toEqual(report('--root', root));
  expect(report(unpacked)).toEqual(report(path));
  expect(Object.values(files).join()).not.toContain(root);
  expect(notready(['collect', '--root', root, '-o', '-']).bytes.equals(readFileSync(path))).toBe(true);
});

test('no planted secret is in the bundle or in any output', () => {
  const { log, ...inFiles } = PLANTED;
  const samples = Object.values(inFiles).flat();
  const lines = log.map(({ text }) => `${text}\n`).join('');
  // On the fatal line too, which every report quotes.
  const quoted = log.filter(({ text }) => !text.includes('\n')).map(({ text }) => text.replace(/^.*?\]: /, ''));
  const root = brokenNode({
    ...Object.fromEntries(samples.map(({ text }, index) => [`/etc/kubernetes/manifests/planted-${index}.yaml`, text])),
    '/var/log/syslog': lines + JOURNAL.replace(/"command failed".*/g, (line) => `${line} ${quoted.join(' ')}`),
    '/var/log/pods/kube-system_etcd-node1_0a/etcd/0.log': lines.replace(/^(\S+) \S+ \S+/gm, '$1 stderr F'),
  });
  const { path, files, manifest, stderr } = bundleOf(root);
  expect(Object.keys(files).filter((name) => /planted-|etcd\/0.log/.test(name))).toHaveLength(samples.length + 1);
  const commands = [
    ['diagnose', '--full'],
    ['diagnose', '--json'],
    ['diagnose', '--format', 'markdown'],
    ['fix'],
    ['fix', '--json'],
  ];
  const outputs = [['--root', root], [path]].flatMap((input) =>
    commands.map((command) => notready([...command, ...input])),
  );
  expect(outputs.map(({ status }) => status)).toEqual(outputs.map(() => 1));
  const everything = [stderr, ...Object.values(files), ...outputs.flatMap((one) => [one.stdout, one.stderr])].join(
    '\n',
  );
  expect(
    [...samples, ...log].flatMap(({ secrets }) => secrets).filter((secret) => everything.includes(secret)),
  ).toEqual([]);
  expect(Object.keys(manifest.removed)).toEqual(
    expect.arrayContaining(['private key', 'password', 'token', 'URL password', 'cloud key']),
  );
  expect(stderr).toContain(`private key (${manifest.removed['private key']})`);
});

test('--max-size keeps the start, the start of the incident and the end, and says what was cut', () => {
  const lines = JOURNAL.trimEnd().split('\n');
  const at = lines.findIndex((line) => line.includes('"command failed"'));
  const noise = (line, salt) =>
    Array.from({ length: 8000 }, (_, count) => {
      const id = createHash('sha256')
        .update(salt + count)
        .digest('hex');
      return `${line.split(' ')[0]} node1 containerd[9]: level=info msg="StartContainer for \\"${id}\\""`;
    });
  const log = [
    ...lines.slice(0, 9),
    ...noise(lines[9], 'a'),
    ...lines.slice(9, at + 1),
    ...noise(lines[at], 'b'),
    ...lines.slice(at + 1),
  ];
  const { path, files, manifest } = bundleOf(
    brokenNode({ '/var/log/syslog': `${log.join('\n')}\n` }),
    '--max-size',
    '150K',
  );
  expect(statSync(path).size).toBeLessThanOrEqual(150_000);
  const kept = files['root/var/log/syslog'].trimEnd().split('\n');
  expect(kept).toEqual(expect.arrayContaining([lines[0], lines[at], lines.at(-1)]));
  const cuts = kept.flatMap((line) => /^-- notready left out (\d+) lines/.exec(line)?.[1] ?? []).map(Number);
  const cut = cuts.reduce((sum, count) => sum + count);
  expect(kept.length - cuts.length + cut).toBe(log.length);
  expect(manifest.gaps.join()).toContain(`${cut} lines were cut`);
  expect(report(path).findings[0].id).toBe('cgroup-v1-refused');
});

test('--anonymize leaves no address or host name, in content or in paths', () => {
  const root = brokenNode({
    '/etc/hosts': '127.0.0.1 localhost\n198.51.100.23 vault.payments.example.com vault\n',
    '/var/log/pods/kube-system_etcd-node1_0a/etcd/0.log': 'peer https://[2001:db8::17]:2380 at 10.20.30.40\n',
  });
  const { path, files, manifest } = bundleOf(root, '--anonymize');
  const everything = Object.entries(files).join();
  expect(
    ['node1', '198.51.100.23', 'payments', '2001:db8', '10.20.30.40', 'MIID'].filter((name) =>
      everything.includes(name),
    ),
  ).toEqual([]);
  expect(manifest.anonymized).toBe(true);
  const { node, findings } = report(path);
  expect(files['root/etc/hostname']).toBe(`${node.name}\n`);
  expect(files).toHaveProperty([`root/var/log/pods/kube-system_etcd-${node.name}_0a/etcd/0.log`]);
  expect(findings[0].id).toBe('cgroup-v1-refused');
});

test('an existing file stays, and a write that fails leaves nothing', () => {
  const root = brokenNode();
  const folder = scratch({ 'old.tar.gz': 'mine' });
  const refused = notready(['collect', '--root', root, '-o', join(folder, 'old.tar.gz')]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('already exists') });
  const program = join(import.meta.dirname, '../../bin/notready');
  const full = spawnSync('sh', [
    '-c',
    'ulimit -f 8; exec "$@"',
    'sh',
    program,
    'collect',
    '--root',
    root,
    '-o',
    folder,
  ]);
  expect(full.status).toBe(2);
  expect(String(full.stderr)).toContain('collect -o -');
  expect(contents(folder)).toEqual({ 'old.tar.gz': 'mine' });
});

test.for([
  ['--since', 'lately', 'Give a span'],
  ['--max-size', 'big', 'Give a size'],
  ['--max-size', '2K', 'too small'],
])('%s %s is refused', ([option, value, message]) => {
  const folder = scratch();
  const run = notready(['collect', '--root', brokenNode(), '-o', folder, option, value]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(folder)).toEqual([]);
});
