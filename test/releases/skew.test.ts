import { expect, it } from 'vitest';
import { skewProblem, skippedMinors } from '../../src/releases/skew.ts';

it.each([
  ['kubelet', 25, 28, undefined],
  ['kubelet', 24, 27, { kind: 'too-old', allowed: 2 }],
  ['kube-proxy', 33, 37, { kind: 'too-old', allowed: 3 }],
  ['kubelet', 35, 34, { kind: 'too-new', allowed: 0 }],
  ['kube-scheduler', 33, 34, undefined],
  ['kube-scheduler', 32, 34, { kind: 'too-old', allowed: 1 }],
  ['kubectl', 35, 34, undefined],
  ['kubectl', 36, 34, { kind: 'too-new', allowed: 1 }],
] as const)('%s 1.%i against API server 1.%i', (component, minor, apiServer, problem) => {
  expect(skewProblem(component, minor, apiServer)).toEqual(problem);
});

it('lists the releases an upgrade would skip', () => {
  expect(skippedMinors(34, 37)).toEqual([35, 36]);
  expect(skippedMinors(34, 35)).toEqual([]);
  expect(skippedMinors(35, 33)).toEqual([]);
});
