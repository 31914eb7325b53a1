import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LocalHost } from '../../src/collectors/local-host.ts';
import { destinationArguments } from '../../src/collectors/ssh/destination.ts';
import { Session } from '../../src/collectors/ssh/session.ts';
import { SshHost } from '../../src/collectors/ssh/ssh-host.ts';
import { contents, put } from '../support/scratch.ts';
import { Network } from './support.ts';

const CASE = 'cgroup-v1-refused';
const NEVER = new AbortController().signal;

async function connected(files = {}, programs = {}) {
  const network = new Network();
  const root = join(network.add('node', 'healthy', programs), 'root');
  put(root, files);
  vi.stubEnv('PATH', network.env.PATH).stubEnv('NODES', network.folder);
  const session = await Session.open('node', false).finally(vi.unstubAllEnvs);
  onTestFinished(() => session.close());
  return { host: new SshHost(session), root };
}

async function bytesOf(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

describe('--ssh', () => {
  test('gives the verdict of the files and the journal, over one connection, and writes nothing', () => {
    const network = new Network();
    const node = network.add('node', CASE);
    put(node, { login: 'echo Welcome; echo "No mail." >&2; printf "\\033[1mprompt> "' });
    const before = contents(node);
    const remote = network.run('diagnose', '--ssh', 'node', '--json');
    const local = notreadyIn(node);
    expect(remote).toMatchObject({ status: 1, stderr: '' });
    expect(JSON.parse(remote.stdout).findings[0]).toEqual(local.findings[0]);
    expect(network.connections).toEqual(['node']);
    expect(contents(node)).toEqual(before);

    function notreadyIn(folder) {
      const { stdout } = network.run('diagnose', '--json', '--root', join(folder, 'root'), join(folder, 'journal.txt'));
      return JSON.parse(stdout.replaceAll(`${folder}/`, ''));
    }
  });

  test("collects a bundle that has the node's time", () => {
    const network = new Network();
    network.add('node', CASE, { date: 'echo 1893456000000' });
    expect(network.run('collect', '--ssh', 'node', '-o', 'node.tar.gz').status).toBe(0);
    const manifest = execFileSync('tar', [
      '-xOf',
      join(network.folder, 'node.tar.gz'),
      '--wildcards',
      '*manifest.json',
    ]);
    expect(JSON.parse(String(manifest)).capturedAt).toBe('2030-01-01T00:00:00.000Z');
  });

  test('prints a fix, and refuses to apply it', () => {
    const network = new Network();
    network.add('node', CASE);
    expect(network.run('fix', '--ssh', 'node', '--apply', '--yes').status).toBe(2);
    expect(network.connections).toEqual([]);
    expect(network.run('fix', '--ssh', 'node').stdout).toContain('failCgroupV1');
  });

  test('checks an upgrade', () => {
    const network = new Network();
    network.add('node', 'healthy');
    const { findings } = JSON.parse(network.run('preflight', '--ssh', 'node', '--target', '1.35', '--json').stdout);
    expect(findings[0]).toMatchObject({ id: 'kubelet-flag-unknown', role: 'next-blocker' });
  });

  test('uses sudo when it is not root, and says so when that fails', () => {
    const network = new Network();
    const id = 'echo "${AS:-1000}"';
    network.add('allowed', CASE, { id, sudo: '[ "$1" = -n ] && shift && AS=0 exec "$@"' });
    network.add('refused', CASE, { id });
    expect(network.run('--ssh', 'allowed', '--full').stdout).not.toContain('sudo');
    expect(network.run('--ssh', 'refused', '--full').stdout).toContain('sudo -n failed (sudo: a password is required)');
  });

  test("passes on ssh's reason when the host cannot be reached", () => {
    expect(new Network().run('--ssh', 'gone')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: 'notready: cannot reach gone: connect to host gone port 22: Connection refused\n',
    });
  });

  test('gives no verdict when the connection breaks', () => {
    const network = new Network();
    network.add('node', 'healthy', { journalctl: 'kill "$SSH_PID"' });
    const { status, stdout, stderr } = network.run('--ssh', 'node');
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain('lost the connection to node');
  });

  test.each(['-V', 'ops@-V', 'a b', 'a;b', '$(a)', 'a\nb', ''])('refuses the host %j', (host) => {
    const network = new Network();
    expect(network.run(`--ssh=${host}`)).toMatchObject({ status: 2, stderr: expect.stringContaining('is not a host') });
    expect(network.connections).toEqual([]);
  });

  test.each([
    ['ops@cp-1.example', ['--', 'ops@cp-1.example']],
    ['192.0.2.1:2222', ['-p', '2222', '--', '192.0.2.1']],
    ['ssh://ops@[2001:db8::1]:22', ['-p', '22', '--', 'ops@2001:db8::1']],
    ['2001:db8::1', ['--', '2001:db8::1']],
  ])('takes the host %s', (host, expected) => {
    expect(destinationArguments(host)).toEqual(expected);
  });
});

describe('the ssh host', () => {
  test('sees what a local one sees, whatever the names', async () => {
    const names = ["it's", '$(touch made)', '`touch made`', 'a\nb', ' a  b ', '-n', 'a\\nb', '[a]?', 'é', '.dot', '%s'];
    const files = Object.fromEntries(names.map((name) => [`odd/${name}`, randomBytes(5000)]));
    const { host, root } = await connected({ ...files, empty: '', large: Buffer.alloc(4 * 1024 * 1024 + 1) });
    symlinkSync('odd', join(root, 'link'));
    symlinkSync('odd/none', join(root, 'dangling'));
    execFileSync('mkfifo', [join(root, 'fifo')]);
    const others = ['odd', 'empty', 'empty/x', 'large', 'link', 'link/-n', 'dangling', 'fifo', 'no\nne', ''];
    const paths = [...Object.keys(files), ...others].map((path) => `/${path}`);
    const local = new LocalHost(root);
    for (const depth of ['stat', 'list', 'read'] as const) {
      const [seen, expected] = await Promise.all(
        [host, local].map((one) => Promise.all(paths.map((path) => one.inspect(path, depth)))),
      );
      expect(seen).toEqual(expected);
    }
    expect(await bytesOf(host.read('/odd/$(touch made)', 10))).toEqual(files['odd/$(touch made)'].subarray(10));
    await expect(bytesOf(host.read('/none', 0))).rejects.toThrow('no such file or directory');
    expect(existsSync(join(root, 'made'))).toBe(false);
  });

  test('keeps streams apart, and pauses one that is not read', async () => {
    const [a, b] = [randomBytes(20e6), randomBytes(6e6)];
    const { host, root } = await connected({ a, b }, { journalctl: 'cat "$1" && touch "$1.sent"' });
    const waiting = host.journal(['a'], NEVER);
    const first = await waiting.next();
    const copies = await Promise.all([1, 2, 3, 4].map(() => bytesOf(host.journal(['b'], NEVER))));
    expect(copies.every((copy) => copy.equals(b))).toBe(true);
    expect(existsSync(join(root, 'a.sent'))).toBe(false);
    expect(Buffer.concat([first.value, await bytesOf(waiting)]).equals(a)).toBe(true);
  });

  test('reports how a command ended', async () => {
    const { host } = await connected();
    expect(await host.run(['sh', '-c', 'echo out; printf "why\\nmore" >&2; exit 3'], NEVER)).toMatchObject({
      bytes: Buffer.from('out\n'),
      exitCode: 3,
      reason: 'why',
    });
    expect((await host.run(['/opt/none'], NEVER)).reason).toBe('not installed');
  });

  test('ends a command that is given up, with its children', async () => {
    const { host, root } = await connected();
    const stop = new AbortController();
    const running = host.run(['sh', '-c', 'sleep 25 & echo $! >pid.new; mv pid.new pid; wait'], stop.signal);
    const pid = await vi.waitFor(() => readFileSync(join(root, 'pid'), 'utf8').trim(), 20_000);
    stop.abort();
    await expect(running).rejects.toThrow();
    const state = () => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')[2] : 'Z');
    await expect.poll(state, { timeout: 10_000 }).toBe('Z');
  });

  test('loses only the paths of a mount that hangs', async () => {
    const stat = 'case "$*" in *./mnt/nfs*) sleep 60 ;; esac; PATH=${PATH#*:} exec stat "$@"';
    const { host } = await connected({}, { stat });
    const [hung, fine] = await Promise.all(['/mnt/nfs/a', '/etc/os-release'].map((path) => host.inspect(path, 'read')));
    expect([hung, fine.type]).toEqual([{ type: 'unreadable', reason: 'no answer in 10 s' }, 'file']);
    expect((await host.inspect('/mnt/nfs/b', 'stat')).reason).toBe('its mount does not answer');
  });
});
