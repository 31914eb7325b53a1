// Which feature gate settings stop a component from starting.
// Source: kubernetes/component-base featuregate/feature_gate.go; the tables name their own.

import type { ControlPlaneComponent } from './control-plane-flags.ts';
import { GATES_LOCKED_OFF, GATES_LOCKED_ON, REMOVED_GATES } from './feature-gate-tables.ts';
import type { GatesByRelease } from './feature-gate-tables.ts';

export type GateProblem = { kind: 'removed'; since: number } | { kind: 'locked'; since: number; to: boolean };

function byName(table: GatesByRelease): ReadonlyMap<string, number> {
  return new Map(
    Object.entries(table).flatMap(([minor, names]) =>
      names.split(/\s+/).map((name): [string, number] => [name, Number(minor)]),
    ),
  );
}

const removed = byName(REMOVED_GATES);
const lockedOn = byName(GATES_LOCKED_ON);
const lockedOff = byName(GATES_LOCKED_OFF);

/**
 * Why that release refuses `name=value`. Names are case-sensitive. `undefined` does not prove a
 * gate valid: misspelt names and gates newer than the release are not listed. Locks are those of a
 * component that runs without `--emulated-version`.
 */
export function gateProblem(
  name: string,
  value: boolean,
  minor: number,
  component: ControlPlaneComponent | 'kubelet' = 'kubelet',
): GateProblem | undefined {
  // The cloud controllers, which are linked into this component, kept the gate for two more releases.
  const outlivesKubelet = name === 'IPv6DualStack' && component === 'kube-controller-manager';
  const removedIn = outlivesKubelet ? 27 : removed.get(name);
  if (removedIn !== undefined && minor >= removedIn) return { kind: 'removed', since: removedIn };

  const lockedIn = (value ? lockedOff : lockedOn).get(name);
  if (lockedIn !== undefined && minor >= lockedIn) {
    return { kind: 'locked', since: lockedIn, to: !value };
  }
  return undefined;
}
