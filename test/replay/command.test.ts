import { join } from 'node:path';
import { expect, test } from 'vitest';
import { notready } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { INCIDENT, Journal, logs, textOf } from './support.ts';

test('the story fits 80 columns, and the exit code is that of its end', () => {
  const { status, stdout } = notready(['replay', ...INCIDENT]);
  expect(status).toBe(1);
  expect(stdout).toContain('10:30:26  FAULT kubelet-flag-unknown, 1m 35s');
  expect(stdout).toContain('to 10:34:19 UTC');
  expect(stdout.split('\n').filter((line) => !/^[ -~]{0,80}$/.test(line))).toEqual([]);
});

test('--since and --until keep the episodes that they touch, whole', () => {
  const { status, stdout } = notready(['replay', '--json', '--since', '10:31', '--until', '10:32:45', ...INCIDENT]);
  expect(JSON.parse(stdout).episodes).toMatchObject([{ id: 'kubelet-flag-unknown', seconds: 95 }]);
  expect(status).toBe(0);
});

test('diagnose --at says which moment it is about', () => {
  const { status, stdout } = notready(['diagnose', '--at', '10:29:50', INCIDENT[0]]);
  expect([status, stdout]).toEqual([0, expect.stringContaining('As of 2027-01-02 10:29:50 UTC')]);
});

test('in every format, log text stays text and secrets stay out', () => {
  const words = 'E run.go:72] "command failed" err="</script><b>x</b> \u202e --token=abcdef.0123456789abcdef"';
  const [log] = logs({ journal: new Journal('2027-01-02T10:00:00Z').works().loop(words, 3).lines });
  const page = join(scratch(), 'page.html');
  const [text, json, markdown] = [['--full', '--html', page], ['--json'], ['--format', 'markdown']].map(
    (options) => notready(['replay', log, ...options]).stdout,
  );
  for (const output of [text, json, markdown, textOf(page)]) {
    expect(output).toContain('unrecognized-failure');
    expect(output).not.toMatch(/0123456789abcdef|\u202e/);
  }
  expect(textOf(page)).not.toContain('<b>x');
  expect(markdown.replace(/```[^]*?```/g, '')).not.toMatch(/(?<!\\)</);
});

test('wrong usage exits 2, and no file is replaced', () => {
  const [log, undated] = logs({
    journal: new Journal('2027-01-02T10:00:00Z').incident().lines,
    undated: ['no stamps here'],
  });
  const before = textOf(log);
  for (const [args, message] of [
    [['replay', log, '--html', log], 'already exists'],
    [['replay', log, '--since', 'soon'], 'Give a time'],
    [['replay', log, '--since', '10:02', '--until', '10:01'], '--since is after --until'],
    [['replay', undated], 'has a time'],
    [['diagnose', log, '--at', '2026-01-01'], 'the evidence runs from 2027-01-02 10:00:00 UTC'],
  ] as const) {
    expect(notready([...args])).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(textOf(log)).toBe(before);
});
