import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { Chalk } from 'chalk';
import { expect, test } from 'vitest';
import { REDACTED } from '../src/bundle/redact.ts';
import { pathOf } from '../src/fixes/fix.ts';
import { planOf } from '../src/fixes/plan.ts';
import { reportOf } from '../src/report/report.ts';
import { scriptOf } from '../src/report/script.ts';
import { screenOf } from '../src/report/terminal.ts';
import { CASES, diagnose, layOut, roles } from './support/cases.ts';
import { fileFix } from './support/fixes.ts';
import { expectValidReport } from './support/schema.ts';
import { contents } from './support/scratch.ts';

const blames = ([, role]) => role === 'root-cause' || role === 'next-blocker';
const hasShellCheck = !spawnSync('shellcheck', ['--version']).error;

test.for(CASES)('$name', async (expected) => {
  const laidOut = layOut(expected);
  const verdict = await diagnose(laidOut);
  const report = reportOf(verdict);

  const blamed = Object.entries(roles(verdict)).filter(blames);
  expect(blamed).toEqual(Object.entries(expected.findings).filter(blames));
  expect(roles(verdict)).toMatchObject(expected.findings);
  expect(report.status).toBe(expected.status);
  expectValidReport(report);
  if (expected.confidence) expect(report.findings[0].confidence).toBe(expected.confidence);
  for (const id of expected.quiet ?? []) expect(blamed.map(([one]) => one)).not.toContain(id);
  for (const text of expected.commands ?? []) expect(report.findings[0].fixes[0].commands.join('\n')).toContain(text);

  for (const { source, line, text } of report.findings.flatMap(({ evidence }) => evidence)) {
    if (!text.includes(REDACTED))
      expect(readFileSync(laidOut.locate(source), 'utf8').split('\n')[line - 1]).toContain(text);
  }

  const screen = screenOf(verdict, new Chalk({ level: 0 }), false);
  expect(screen).toMatch(/^[ -~\n]*$/);
  expect(
    screen
      .trimEnd()
      .split('\n')
      .reduce((rows, line) => rows + Math.ceil((line.length || 1) / 80), 0),
  ).toBeLessThan(24);

  // `--apply` gives each command a shell of its own.
  for (const { command } of verdict.findings.flatMap(({ assessment }) =>
    assessment.fixes.flatMap((fix) => fix.steps),
  )) {
    for (const [, name] of command?.text.matchAll(/\$([a-z]+)\b/g) ?? [])
      expect(command.text).toMatch(new RegExp(String.raw`\b${name}=|(?:for|read -r) ${name}\b`));
  }

  const { automatic, findings } = planOf(verdict);
  if (!automatic) return;
  const lint = spawnSync(hasShellCheck ? 'shellcheck' : 'dash', [hasShellCheck ? '-' : '-n'], {
    input: scriptOf(verdict),
    encoding: 'utf8',
  });
  expect(lint.stdout + lint.stderr).toBe('');

  const steps = automatic.steps.filter(
    (step) => pathOf(step) && (step.kind !== 'patch' || existsSync(laidOut.locate(step.path))),
  );
  if (!steps.length) return;
  const { apply, rollBack } = fileFix({ ...automatic, steps }, verdict.node, laidOut.root);
  const before = contents(laidOut.root);
  apply();
  const after = contents(laidOut.root);
  apply();
  expect(contents(laidOut.root)).toEqual(after);
  const { node } = await diagnose(laidOut);
  for (const { cause, assessment } of findings) {
    const filesAlone = assessment.fixes[0].steps.every((step) => automatic.steps.includes(step) && step.kind !== 'run');
    const left = cause.check?.(node);
    // What is left may only be what the running processes logged.
    if (filesAlone && left?.found && !cause.assess({ node, details: left.details, streaks: [], values: {} })?.advisory)
      expect(left.evidence.filter(({ source }) => source.startsWith('/') && !source.startsWith('/proc/'))).toEqual([]);
  }
  rollBack();
  expect(contents(laidOut.root)).toEqual(before);
});
