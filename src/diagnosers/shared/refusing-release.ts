/** The lines in which a kubelet refuses a flag or a gate, and what they tell of its release. */
import { standingRefusals } from '../../node/kubelet-service.ts';
import { exactKubeletMinor, kubeletMinor } from '../../node/kubelet-version.ts';
import type { Node } from '../../node/node.ts';
import { gateProblem } from '../../releases/feature-gates.ts';
import { kubeletFlagRemovedIn } from '../../releases/kubelet-flags.ts';
import type { FaultSignal } from '../diagnoser.ts';

/** In k3s and RKE2 the API server refuses its own flags in the same words, so the kubelet's wrapper is required. */
export const unknownFlag: FaultSignal = {
  anchors: ['unknown flag: '],
  pattern:
    /(?:parse kubelet flag|[Kk]ubelet exited|server\.go:\d+\]|^)(?:" err="|","err":"|: | )?unknown flag: --(?<subject>[\w.-]+)/,
  from: ['kubelet'],
  fatal: true,
};

/** From 1.34, a bad gate in the config file is a panic while the defaults are merged. */
const GATE_WRAPPER = String.raw`(?:flags-based config|KubeletConfiguration|[Kk]ubelet (?:config|flag|exited)|server\.go:\d+\] (?=unrec|cannot set))`;

export const refusedGate: FaultSignal = {
  anchors: ['unrecognized feature gate', 'cannot set feature gate', 'unrecognized key: '],
  pattern: new RegExp(
    String.raw`${GATE_WRAPPER}.{0,400}?(?:unrecognized (?:feature gate|key):|cannot set feature gate) (?<subject>[\w-]+)(?: to (?<lockedAgainst>true|false))?`,
  ),
  from: ['kubelet'],
  fatal: true,
};

/**
 * The release that the flags and gates are held against. A kubelet that refuses one logs no version, but it is at least
 * the release that began to refuse it.
 */
export function refusingMinor(node: Node): number | undefined {
  const implied = standingRefusals(node, unknownFlag, refusedGate).map(
    ({ signal, values: { subject = '', lockedAgainst } }) => {
      if (signal === unknownFlag) return kubeletFlagRemovedIn(subject) ?? 0;
      const problem = gateProblem(subject, lockedAgainst === 'true', Infinity);
      return problem?.kind === 'removed' && !lockedAgainst ? problem.since : 0;
    },
  );
  return exactKubeletMinor(node) ?? (Math.max(kubeletMinor(node) ?? 0, ...implied) || undefined);
}
