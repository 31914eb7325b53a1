import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DIAGNOSERS, SIGNALS } from '../src/diagnosers/index.ts';
import { MIN_ANCHOR_LENGTH } from '../src/logs/signal.ts';
import { CASES } from './support/cases.ts';

const ids = DIAGNOSERS.map(({ id }) => id);

test.for(DIAGNOSERS)(
  '$id has its own file, a fixture that fires, and explains only real causes',
  ({ id, explains }) => {
    expect(ids.filter((other) => other === id)).toHaveLength(1);
    expect(existsSync(new URL(`../src/diagnosers/${id}.ts`, import.meta.url))).toBe(true);
    expect(CASES.some(({ findings }) => ['root-cause', 'next-blocker', 'advisory'].includes(findings[id]))).toBe(true);
    expect(explains.filter((other) => !ids.includes(other))).toEqual([]);
  },
);

test('every anchor can be found in text and in JSON', () => {
  const unfit = SIGNALS.flatMap(({ anchors }) => anchors).filter(
    (anchor) => anchor.length < MIN_ANCHOR_LENGTH || /["\\<>&]|[^ -~]/.test(anchor),
  );
  expect(unfit).toEqual([]);
});

test('no pattern keeps state between lines', () => {
  expect(
    SIGNALS.flatMap(({ pattern, unless }) => [pattern, unless]).filter((pattern) => pattern?.global || pattern?.sticky),
  ).toEqual([]);
});
