import { describe, expect, it } from 'vitest';
import { GATES_LOCKED_OFF, GATES_LOCKED_ON, REMOVED_GATES } from '../../src/releases/feature-gate-tables.ts';
import { gateProblem } from '../../src/releases/feature-gates.ts';
import { NEWEST_MINOR } from '../../src/releases/known.ts';

describe('gateProblem', () => {
  it('follows a gate from free to locked to removed', () => {
    expect(gateProblem('SidecarContainers', false, 32)).toBeUndefined();
    expect(gateProblem('SidecarContainers', false, 33)).toEqual({ kind: 'locked', since: 33, to: true });
    expect(gateProblem('SidecarContainers', true, 36)).toBeUndefined();
    for (const value of [true, false]) {
      expect(gateProblem('SidecarContainers', value, 37)).toEqual({ kind: 'removed', since: 37 });
    }
  });

  it('refuses true for a gate locked off', () => {
    expect(gateProblem('GitRepoVolumeDriver', true, 36)).toEqual({ kind: 'locked', since: 36, to: false });
    expect(gateProblem('GitRepoVolumeDriver', false, 36)).toBeUndefined();
  });

  it.each([
    ['CSINodeInfo', 21],
    ['TTLAfterFinished', 25],
    ['IPv6DualStack', 25],
    ['DynamicKubeletConfig', 26],
    ['SeccompDefault', 29],
    ['RemoveSelfLink', 30],
    ['AllowServiceLBStatusOnNonLB', 35],
    ['ComponentSLIs', 35],
    ['MemoryManager', 36],
    ['PreventStaticPodAPIReferences', 37],
    ['PodLifecycleSleepAction', 37],
  ])('dates the removal of %s to 1.%i', (name, since) => {
    expect(gateProblem(name, true, since - 1)?.kind).not.toBe('removed');
    expect(gateProblem(name, true, since)).toEqual({ kind: 'removed', since });
  });

  it('lets the controller manager keep IPv6DualStack up to 1.26', () => {
    expect(gateProblem('IPv6DualStack', true, 26, 'kube-controller-manager')).toBeUndefined();
    expect(gateProblem('IPv6DualStack', true, 27, 'kube-controller-manager')?.kind).toBe('removed');
  });

  it.each([
    ['ExecProbeTimeout', 34],
    ['DynamicResourceAllocation', 34],
    ['SELinuxMountReadWriteOncePod', 35],
    ['TopologyManagerPolicyOptions', 35],
    ['SELinuxMount', 37],
    ['RotateKubeletServerCertificate', 37],
    ['AllAlpha', 37],
    ['constructor', 37],
    ['', 37],
  ])('accepts either value of "%s" on 1.%i', (name, minor) => {
    expect(gateProblem(name, true, minor)).toBeUndefined();
    expect(gateProblem(name, false, minor)).toBeUndefined();
  });
});

describe('the gate tables', () => {
  const entries = (table: Record<number, string>) =>
    Object.entries(table).flatMap(([minor, names]) =>
      names.split(/\s+/).map((name) => ({ name, minor: Number(minor) })),
    );
  const removals = entries(REMOVED_GATES);
  const locks = [...entries(GATES_LOCKED_ON), ...entries(GATES_LOCKED_OFF)];

  it('list each name once, in a known release', () => {
    for (const list of [removals, locks]) {
      expect(new Set(list.map(({ name }) => name)).size).toBe(list.length);
      expect(list.filter(({ name, minor }) => !/^\w+$/.test(name) || minor > NEWEST_MINOR)).toEqual([]);
    }
  });

  it('lock a gate before they remove it', () => {
    expect(locks.filter(({ name, minor }) => gateProblem(name, true, minor)?.kind === 'removed')).toEqual([]);
  });
});
