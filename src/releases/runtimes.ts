// Which container runtime versions a kubelet refuses, and which are only not recommended.
// Sources: containerd/containerd RELEASES.md; cri-o/cri-o README.md; the CRI versions that the
// tagged sources of both serve; the 1.24 and 1.26 release notes.

import { compareVersions, parseVersion } from './version.ts';
import type { Version } from './version.ts';

export type Runtime = 'containerd' | 'cri-o';

export interface RuntimeProblem {
  /** `refused`: the kubelet cannot start. `not-recommended`: it starts, but the pair is not tested. */
  readonly kind: 'refused' | 'not-recommended';
  readonly reason: string;
}

/** From this release Docker Engine works only through cri-dockerd. */
export const DOCKERSHIM_REMOVED_IN = 24;

const KUBELET_SPEAKS_CRI_V1_FROM = 23;
const KUBELET_NEEDS_CRI_V1_FROM = 26;
const SERVES_CRI_V1_FROM: Readonly<Record<Runtime, Version>> = { containerd: [1, 6, 0], 'cri-o': [1, 20, 0] };

/** The oldest recommended patch of each containerd line, newest first. A row holds until the next. */
const CONTAINERD_FLOORS: readonly (readonly [minor: number, ...floors: Version[]])[] = [
  [22, [1, 5, 5]],
  [23, [1, 6, 0], [1, 5, 8]],
  [24, [1, 6, 4], [1, 5, 11]],
  [26, [1, 6, 15]],
  [29, [1, 7, 11], [1, 6, 27]],
  [30, [1, 7, 13], [1, 6, 28]],
  [31, [1, 7, 20], [1, 6, 34]],
  [32, [2, 0, 1], [1, 7, 24], [1, 6, 36]],
  [33, [2, 0, 4], [1, 7, 24], [1, 6, 36]],
  [34, [2, 1, 3], [2, 0, 6], [1, 7, 28], [1, 6, 39]],
  [35, [2, 1, 5], [1, 7, 28]],
  [36, [2, 2, 0]],
];

function refusal(runtime: Runtime, version: Version, minor: number): string | undefined {
  const floor = SERVES_CRI_V1_FROM[runtime];
  if (minor >= KUBELET_NEEDS_CRI_V1_FROM && compareVersions(version, floor) < 0) {
    return `Kubelet 1.${minor} needs CRI v1, which ${runtime} serves from ${floor.join('.')}.`;
  }
  if (runtime === 'containerd' && version[0] >= 2 && minor < KUBELET_SPEAKS_CRI_V1_FROM) {
    return `Kubelet 1.${minor} needs CRI v1alpha2, which containerd 2.0 removed.`;
  }
  return undefined;
}

function containerdAdvice(version: Version, minor: number): string | undefined {
  const row = CONTAINERD_FLOORS.findLast(([from]) => from <= minor);
  if (!row) return undefined;
  const [, ...floors] = row;
  const recommended = floors.some(
    (floor, index) =>
      compareVersions(version, floor) >= 0 && (index === 0 || (version[0] === floor[0] && version[1] === floor[1])),
  );
  if (recommended) return undefined;
  return `For Kubernetes 1.${minor}, use containerd ${floors.map((floor) => `${floor.join('.')}+`).join(' or ')}.`;
}

function crioAdvice(version: Version, minor: number): string | undefined {
  if (compareVersions(version, [1, minor, 0]) >= 0) return undefined;
  return `CRI-O follows the minor version of Kubernetes; use CRI-O 1.${minor}.`;
}

/** `undefined` also for a version that `parseVersion` cannot read. */
export function runtimeProblem(runtime: Runtime, version: string, minor: number): RuntimeProblem | undefined {
  const parsed = parseVersion(version);
  if (!parsed) return undefined;
  const refused = refusal(runtime, parsed, minor);
  if (refused) return { kind: 'refused', reason: refused };
  const advice = runtime === 'containerd' ? containerdAdvice(parsed, minor) : crioAdvice(parsed, minor);
  return advice ? { kind: 'not-recommended', reason: advice } : undefined;
}
