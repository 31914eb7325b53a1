import { expect, it } from 'vitest';
import { runtimeProblem } from '../../src/releases/runtimes.ts';

it.each([
  ['containerd', '1.5.18', 25, undefined],
  ['containerd', '1.5.18', 26, 'refused'],
  ['containerd', '1.6.0', 26, 'not-recommended'],
  ['containerd', '1.6.20~ds1', 28, undefined],
  ['containerd', '2.0.0', 22, 'refused'],
  ['containerd', '2.0.0', 23, undefined],
  ['containerd', 'v1.7.23-k3s2', 32, 'not-recommended'],
  ['containerd', 'v1.7.24-k3s1', 32, undefined],
  ['containerd', '2.3.0', 34, undefined],
  ['containerd', '2.0.7', 35, 'not-recommended'],
  ['containerd', '1.7.28', 35, undefined],
  ['containerd', '1.7.28', 37, 'not-recommended'],
  ['containerd', 'unknown', 37, undefined],
  ['cri-o', '1.19.6', 26, 'refused'],
  ['cri-o', '1.33.4', 35, 'not-recommended'],
  ['cri-o', '1.35.0', 35, undefined],
] as const)('%s %s under 1.%i: %s', (runtime, version, minor, kind) => {
  expect(runtimeProblem(runtime, version, minor)?.kind).toBe(kind);
});

it('names the versions to move to', () => {
  expect(runtimeProblem('containerd', '1.6.39', 35)?.reason).toBe(
    'For Kubernetes 1.35, use containerd 2.1.5+ or 1.7.28+.',
  );
});
