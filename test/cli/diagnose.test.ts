import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOURNALS, layOut } from '../support/cases.ts';
import { notready } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const INCIDENT = join(JOURNALS, 'cgroup-v1-refused');
const JOURNAL = readFileSync(join(INCIDENT, 'journal.txt'), 'utf8');
const json = (args, options?) => JSON.parse(notready([...args, '--json'], options).stdout);

test('a folder, a log, standard input and a root with a log name the same cause', () => {
  const ways = [
    [INCIDENT],
    [join(INCIDENT, 'journal.txt')],
    ['-'],
    ['--root', join(INCIDENT, 'root'), '-'],
    ['--root', join(INCIDENT, 'root')],
  ];
  for (const args of ways) {
    const { status, stdout } = notready(['diagnose', '--json', ...args], { input: JOURNAL });
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      schemaVersion: 1,
      status: 'broken',
      node: { name: 'node1', distribution: 'kubeadm' },
    });
    expect(JSON.parse(stdout).findings[0]).toMatchObject({
      id: 'cgroup-v1-refused',
      role: 'root-cause',
      confidence: 'high',
    });
  }
});

test('a bundle gives the findings of the node it was collected from', () => {
  const { root } = layOut({ name: 'cgroup-v1-refused' });
  const bundle = join(scratch(), 'node.tar.gz');
  expect(notready(['collect', '--root', root, '-o', bundle]).status).toBe(0);
  expect(json(['diagnose', bundle]).findings).toEqual(json(['--root', root]).findings);
});

test('a healthy node exits 0', () => {
  expect(notready(['diagnose', join(JOURNALS, 'healthy')])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^HEALTHY/),
  });
});

test.for(['', '-- No entries --\n', 'Jan 02 09:00:01 web sshd[3]: Server listening on :: port 22.\n'])(
  'the log %j is inconclusive',
  (input) => {
    expect(notready(['diagnose', '-'], { input })).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('journalctl'),
    });
  },
);

test('unreadable input and wrong usage get one line and exit code 2', () => {
  const bundle = notready(['collect', '--root', join(INCIDENT, 'root'), '-o', '-']).bytes;
  const folder = scratch({ 'cut.tar.gz': bundle.subarray(0, bundle.length / 2), binary: readFileSync('/bin/sh') });
  const calls = [
    ['diagnose', join(folder, 'none')],
    ['diagnose', join(folder, 'cut.tar.gz')],
    ['diagnose', join(folder, 'binary')],
    ['--root', join(folder, 'none')],
    ['explain', 'none'],
    ['--zzzzzz'],
  ];
  for (const args of calls) {
    expect(notready(args), args.join(' ')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^(?!.*internal).+\n$/),
    });
  }
});

test('colour needs a terminal or FORCE_COLOR, and NO_COLOR always turns it off', () => {
  const coloured = (env) =>
    notready(['diagnose', INCIDENT], { env: { PATH: process.env.PATH, ...env } }).stdout.includes('\u001b[');
  expect([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(coloured)).toEqual([false, true, false]);
});

test('text from a log stays text in every format', () => {
  const input = JOURNAL.replaceAll('maintenance mode', '\u001b]0;title\u0007 \u009b2J ``` <img src=x>');
  for (const format of ['text', 'json', 'markdown']) {
    const { stdout } = notready(['diagnose', '-', '--full', '--format', format], { input });
    expect(stdout).toContain('<img');
    expect(['\u001b', '\u0007', '\u009b'].filter((control) => stdout.includes(control))).toEqual([]);
  }
  expect(notready(['diagnose', '-', '--format', 'markdown'], { input }).stdout).toMatch(
    /^````text\n.*<img src=x>.*\n````$/m,
  );
});

test('explain lists the causes and prints a page', () => {
  expect(notready(['explain']).stdout).toMatch(/^ {2}cgroup-v1-refused +The kubelet/m);
  expect(notready(['explain', 'cgroup-v1-refused'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Do not reboot'),
  });
});
