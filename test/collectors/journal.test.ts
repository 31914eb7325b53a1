import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { readBoot } from '../../src/collectors/boot.ts';
import { LocalHost } from '../../src/collectors/local-host.ts';
import { notready } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { collected, textOf } from './support.ts';

vi.setConfig({ testTimeout: 30_000 });

// Made by: node bench/collect-journal.js system.journal 100 100
const JOURNAL = gunzipSync(readFileSync(join(import.meta.dirname, 'two-boots.journal.gz')));
const FOLDER = `/var/log/journal/${'c'.repeat(32)}`;
const disk = (more = {}) => scratch({ [`${FOLDER}/system.journal`]: JOURNAL, ...more });

describe.skipIf(spawnSync('journalctl', ['--version']).error)('a binary journal under --root', () => {
  test('gives its last two boots, in UTC, without other programs, beside a damaged file', async () => {
    const root = disk({ [`${FOLDER}/system@0.journal~`]: 'torn', '/var/log/syslog': 'not needed\n' });
    const { logs } = await collected(new LocalHost(root));
    expect(Object.keys(logs)).toEqual(['journal.txt']);
    expect(logs['journal.txt'].match(/Successfully registered node/g)).toHaveLength(2);
    expect(logs['journal.txt']).not.toContain('sshd');
    const { stdout } = notready(['--root', root, '--json'], { env: { ...process.env, TZ: 'Asia/Tokyo' } });
    expect(JSON.parse(stdout).findings[0].id).toBe('cgroup-v1-refused');
    expect(stdout).toMatch(/2026-03-01T00:35:\S+\+00:?00/);
    expect(stdout).not.toContain(root);
  });

  test('starts at --since', async () => {
    const { logs } = await collected(new LocalHost(disk()), { since: Date.parse('2026-03-01T00:30:00Z') });
    expect(logs['journal.txt']).toMatch(/^2026-03-01T00:30:0/);
  });

  test('is not followed out of the root', async () => {
    const outside = disk();
    const root = scratch({ [`${FOLDER}/note`]: '', '/run/log/note': '' });
    symlinkSync(join(outside, FOLDER, 'system.journal'), join(root, FOLDER, 'system.journal'));
    symlinkSync(join(outside, FOLDER), join(root, '/run/log/journal'));
    const { logs, snapshot } = await collected(new LocalHost(root));
    expect(logs).toEqual({});
    expect(snapshot.gaps.join()).toContain(`${FOLDER} was left out`);
  });

  test.for([
    [300, true],
    [1200, true],
    [1900, false],
  ])('of a long boot, with its last %i lines: start, incident and end, each line once', async ([lastLines, cut]) => {
    const root = disk();
    const args = [`--directory=${FOLDER}`, '--boot=0'];
    const local = new LocalHost(root);
    // How much a pipe gives at a time varies.
    const host = {
      async *journal(...given) {
        for await (const chunk of local.journal(...given))
          for (let at = 0; at < chunk.length; at += 1000) yield chunk.subarray(at, at + 1000);
      },
    };
    const gaps = [];
    const limits = { bytes: 20_000, seconds: 60, momentBytes: 20_000, lastLines };
    const text = await textOf(
      readBoot({
        host,
        args,
        matches: [],
        unit: 'kubelet.service',
        limits,
        stop: new AbortController().signal,
        note: (gap) => gaps.push(gap),
      }),
    );
    const whole = execFileSync('journalctl', ['-D', root + FOLDER, '-b0', '-qa', '-o', 'short-iso-precise'], {
      encoding: 'utf8',
    });
    const parts = text.split(/^-- notready left out.*\n/m);
    expect(parts.length > 1).toBe(cut);
    expect(gaps).toHaveLength(Number(cut));
    expect(whole.startsWith(parts[0]) && whole.endsWith(parts.at(-1))).toBe(true);
    for (const part of parts) expect(whole.includes(part)).toBe(true);
    expect(text).toContain('restart counter is at 1.');
    const lines = text.split('\n').filter((line) => /^\d/.test(line));
    expect(lines).toEqual([...new Set(lines)].sort());
  });
});

const SYSLOG = [
  'Mar  1 10:00:00 node1 kubelet[7]: I0301 10:00:00.000000       7 server.go:530] "Kubelet version" kubeletVersion="v1.35.2"',
  'Mar  1 10:00:01 node1 sudo: me : COMMAND=/usr/bin/something private',
  'Mar  1 10:00:02 node1 systemd[1]: kubelet.service: Main process exited, code=exited, status=1/FAILURE',
];

test.for(['syslog', 'messages'])(
  'without a journal, /var/log/%s is read, and lines keep their numbers',
  async (name) => {
    const path = `/var/log/${name}`;
    const { logs } = await collected(
      new LocalHost(scratch({ [path]: `${SYSLOG.join('\n')}\n`, [`${path}.1`]: SYSLOG[0] })),
    );
    expect(logs).toEqual({ [`${path}.1`]: `${SYSLOG[0]}\n`, [path]: `${SYSLOG[0]}\n\n${SYSLOG[2]}\n` });
  },
);

test('--since holds for log files too', async () => {
  const lines = ['09:00', '10:00', '11:00'].map(
    (time) => `2026-03-01T${time}:00.000000+00:00 node1 kernel: at ${time}\n`,
  );
  const host = new LocalHost(scratch({ '/var/log/syslog': lines.join('') }));
  const { logs } = await collected(host, { since: Date.parse('2026-03-01T09:30:00Z') });
  expect(logs['/var/log/syslog']).toBe(lines[1] + lines[2]);
});
