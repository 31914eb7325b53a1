import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadNode } from '../../src/cli/evidence.ts';
import { verdictOf } from '../../src/verdict/verdict.ts';
import { roles } from '../support/cases.ts';
import { format, FORMATS, scan, SIGNALS } from './support.ts';

const MODES = readdirSync(FORMATS)
  .map((file) => file.replace('.txt', ''))
  .filter((name) => name !== 'systemctl-status');
const RUN = [
  ['started', {}],
  ['version', { version: 'v1.34.3' }],
  ['swap', { subject: '--fail-swap-on' }],
  ['exited', {}],
  ['exited', {}],
];

async function expectRun(log) {
  const lines = log.toString().split(log.includes('\n') ? '\n' : '\r');
  for (const size of [Infinity, 7]) {
    const { hits, source } = await scan(log, SIGNALS, size);
    const ordered = source.reversed ? hits.toReversed() : hits;
    expect(
      ordered.map(({ name, values }) => [name, { ...values }]),
      log.toString(),
    ).toEqual(RUN);
    expect(ordered[2].fatal).toBe(true);
    expect(ordered[2].message).toMatch(/^E0102 .* err="failed to run Kubelet: running with swap on .* to false"$/);
    for (const { line, text, before } of hits) {
      expect(text).not.toBe('');
      expect(lines[line - 1]).toContain(text);
      expect(before).toBeUndefined();
    }
  }
}

const eachLine = (change) => (log) => log.replace(/^.+$/gm, change);
const atColumn = (width) => eachLine((line) => line.match(new RegExp(`.{1,${width}}`, 'g')).join('\n'));
const atWords = (width) => eachLine((line) => line.replace(new RegExp(`(.{1,${width}})(?: |$)`, 'g'), '$1\n').trim());
const quoted = eachLine((line) => `> ${line}`);
const crlf = (log) => log.replaceAll('\n', '\r\n');

const PASTES = {
  CRLF: crlf,
  CR: (log) => log.replaceAll('\n', '\r'),
  'no-break spaces': (log) => log.replaceAll(' ', '\u00a0'),
  'a byte-order mark': (log) => `\ufeff${log}`,
  'no last newline': (log) => log.trimEnd(),
  quoted,
  'quoted twice': (log) => quoted(quoted(log)),
  'coloured by grep': (log) => log.replace(/swap|failed/g, '\x1b[01;31m\x1b[K$&\x1b[m\x1b[K'),
  prompts: (log) => `root@node1:~# journalctl | grep 'Main process exited'\n${log}[ops@node1 ~]$ \n`,
};

const TEXT_PASTES = {
  'newest first': (log) => `${log.trimEnd().split('\n').reverse().join('\n')}\n`,
  indented: eachLine((line) => `    ${line}`),
  'numbered by grep': (log) => eachLine((line, at) => `/var/log/syslog.1:${at + 1}:${line}`)(log),
  'NULs after a crash': (log) => '\0'.repeat(300) + log,
  'blank lines': (log) => log.replaceAll('\n', '\n\n'),
  'wrapped and quoted, with CRLF': (log) => crlf(quoted(atColumn(80)(log))),
  'quoted and wrapped': (log) => atColumn(80)(quoted(log)),
  'wrapped at words': atWords(72),
  'wrapped at words and quoted': (log) => quoted(atWords(76)(log)),
};

describe.for(MODES)('journalctl -o %s', (mode) => {
  test('gives the same hits', () => expectRun(format(mode)));
  test('gives the same verdict', async () => {
    const verdict = verdictOf(await loadNode([`${FORMATS}/${mode}.txt`], {}));
    expect(roles(verdict)).toEqual({ 'swap-enabled': 'root-cause' });
  });
  test.for(mode === 'export' ? [] : Object.keys(PASTES))('pasted: %s', (name) =>
    expectRun(PASTES[name](format(mode).toString())),
  );
});

describe.for(['short', 'short-iso-precise', 'cat'])('a pasted %s', (mode) => {
  const log = format(mode).toString();
  test.for(Object.keys(TEXT_PASTES))('%s', (name) => expectRun(TEXT_PASTES[name](log)));
  test('wrapped at any width, with or without the spaces at the edge', async () => {
    for (let width = 60; width <= 140; width++) {
      await expectRun(atColumn(width)(log));
      const trimmed = atColumn(width)(log).replace(/ +$/gm, '');
      // If every break falls on a space, nothing shows that the rows are short.
      if (trimmed.split('\n').some((row) => row.length === width)) await expectRun(trimmed);
    }
  });
});

test('systemctl status between two runs is inconclusive', async () => {
  expect(verdictOf(await loadNode([`${FORMATS}/systemctl-status.txt`], {})).status).toBe('inconclusive');
});

test('a message given as bytes is read, and the other fields are no evidence', async () => {
  const entries = format('json').toString().trim().split('\n').map(JSON.parse);
  for (const entry of entries) {
    entry.MESSAGE = [...Buffer.from(`\x1b[31m${entry.MESSAGE}\x1b[0m`)];
    entry._CMDLINE = 'grep Started kubelet';
  }
  await expectRun(entries.map((entry) => JSON.stringify(entry)).join('\n'));
  await expectRun(entries.map((entry) => JSON.stringify(entry, null, 2)).join('\n'));
});

test('a binary field of the export format may hold anything', async () => {
  const field = (name, text) => {
    const length = Buffer.alloc(8);
    length.writeUInt32LE(text.length);
    return Buffer.concat([Buffer.from(`${name}\n`), length, Buffer.from(`${text}\n`)]);
  };
  const log = Buffer.concat([
    Buffer.from('__CURSOR=s=1\n__REALTIME_TIMESTAMP=1798880718785158\n'),
    field('TEN', '0123456789'),
    field('OTHER', 'x\n\nMESSAGE=Started kubelet\n'),
    field('MESSAGE', 'first\npanic: nil map'),
    Buffer.from('SYSLOG_IDENTIFIER=kubelet\n_PID=7\n\n'),
  ]);
  const { hits } = await scan(log);
  expect(hits).toMatchObject([{ name: 'death', pid: 7, line: 13, text: 'panic: nil map' }]);
  expect(hits[0].stamp).toEqual({ clock: 'utc', milliseconds: 1798880718785 });
});

test('half a name at the edge of the pager is not reported', async () => {
  const signals = { flag: { anchors: ['unknown flag'], pattern: /unknown flag: (?<flag>--[\w-]+)/ } };
  const line = 'Jan 02 09:06:30 node1 kubelet[1157]: Error: unknown flag: --pod-infra-container-image';
  const { hits, cut } = await scan(`${line.slice(0, 79)}>\nlines 1-1/1 (END)\n`, signals);
  expect([cut, hits.map(({ values }) => values)]).toEqual([true, [{}]]);
  expect((await scan(line, signals)).hits[0].values.flag).toBe('--pod-infra-container-image');
});

test('one wrapped line shows by its open quote', async () => {
  const line = String(format('short')).split('\n')[3];
  expect((await scan(atColumn(137)(line))).hits).toMatchObject([{ name: 'swap', line: 1 }]);
});

test('the longest line is not joined to the next', async () => {
  const run = (pid) => `E0102 09:06:30.984393    ${pid} server.go:72] "Could not start the server"\npanic: nil map\n`;
  const { hits } = await scan(run(1157) + run(1158), { panic: { anchors: ['panic: nil'], pattern: /^panic/ } });
  expect(hits.map(({ line }) => line)).toEqual([2, 4]);
});

test('a prompt says whose lines follow, until the next one', async () => {
  const path = '/var/log/containers/kube-apiserver-cp_kube-system_kube-apiserver-d96e.log';
  const error = '2026-03-14T02:10:07.000000000Z stderr F Error: unknown flag: --insecure-port';
  const log = [`$ sudo tail ${path}`, error, '$ cat /var/log/pods/shop_web-0_1/web/0.log', error, '$ cat x', error];
  const from = ['control-plane', 'container'];
  const { hits } = await scan(log.join('\n'), { flag: { anchors: ['unknown flag'], from } });
  expect(hits.map(({ line, component, origin }) => [line, component, origin])).toEqual([
    [2, 'control-plane', path],
    [4, 'container', '/var/log/pods/shop_web-0_1/web/0.log'],
    [6, undefined, 'log'],
  ]);
});

test("the later lines of a message are its sender's", async () => {
  const entry = (sender) => `Jan 02 09:06:30 node1 ${sender}: first\n${' '.repeat(30)}Started kubelet\n`;
  const { hits } = await scan(entry('backup[9]') + entry('kubelet[7]'));
  expect(hits).toMatchObject([{ line: 4, pid: 7, component: 'kubelet' }]);
});

test('a NodeReady event is older than a Ready condition that is not True', async () => {
  const log = (status) =>
    `  Ready            ${status}   Sat, 02 Jan 2027 09:06:30 +0000\nEvents:\n` +
    '  Normal  NodeReady  9m  kubelet  Node node1 status is now: NodeReady\n';
  const signals = { ready: { anchors: ['is now: NodeReady'] } };
  expect((await scan(log('Unknown'), signals)).hits).toEqual([]);
  expect((await scan(log('True'), signals)).hits).toMatchObject([{ line: 3 }]);
});

test('a log pasted below a later one neither turns the order nor ends the evidence early', async () => {
  const runtime = 'Jan 02 07:00:00 node1 systemd[1]: containerd.service: Main process exited, code=exited\n';
  const { source, end } = await scan(format('short') + runtime);
  expect([source.reversed, new Date(end.milliseconds).toISOString()]).toEqual([false, '2000-01-02T09:06:31.000Z']);
});

describe('last words', () => {
  const at = (second, sender, words) => `Jan 02 09:06:${second} node1 ${sender}: ${words}`;
  const run = (...lines) => [
    at(10, 'kubelet[6]', 'E0102 09:06:10.000000       6 old.go:1] "From the run before"'),
    at(20, 'systemd[1]', 'Started kubelet.service - kubelet: The Kubernetes Node Agent.'),
    ...lines.map((words) => at(30, 'kubelet[7]', words)),
    at(31, 'containerd[5]', 'time="2027-01-02T09:06:31Z" level=error msg="not the kubelet"'),
    at(32, 'systemd[1]', 'kubelet.service: Main process exited, code=exited, status=2/INVALIDARGUMENT'),
    at(32, 'systemd[1]', "kubelet.service: Failed with result 'exit-code'."),
  ];
  const fatal = 'F0102 09:06:30.000000       7 new.go:1] something new';
  const stack = Array(300).fill('k8s.io/klog/v2.stacks(0x1)');

  test.for([
    ['a fatal line above a stack', run('one', fatal, ...stack), fatal],
    ['else the last line', run('one', 'two'), 'two'],
    ['nothing from the run before', run(), undefined],
    ['nothing where a death signal matched', run('panic: nil map', ...stack), undefined],
  ])('%s', async ([, lines, expected]) => {
    for (const ordered of [lines, lines.toReversed()]) {
      for (const size of [Infinity, 100]) {
        const filler = Array(3000).fill(at(ordered === lines ? '00' : '59', 'cron[3]', 'x'.repeat(20)));
        const log = [...(ordered === lines ? filler : []), ...ordered];
        const exits = (await scan(log.join('\n'), SIGNALS, size)).hits.filter(({ name }) => name === 'exited');
        expect(exits.map(({ before }) => before?.message)).toEqual([expected, expected]);
        for (const { before } of expected ? exits : []) expect(log[before.line - 1]).toBe(before.text);
      }
    }
  });
});
