import { note } from '../fixes/fix.ts';
import { findAndChange, startKubeletAfter } from '../fixes/kubelet-start.ts';
import { removeKubeletGates } from '../fixes/kubelet.ts';
import { distribution } from '../node/distribution.ts';
import { everyFlagIsKnown, standingRefusals } from '../node/kubelet-service.ts';
import { kubeletGates, settingsAreKnown, type Gate } from '../node/kubelet-settings.ts';
import { kubeletVersion } from '../node/kubelet-version.ts';
import type { Node } from '../node/node.ts';
import { minorOf } from '../node/version.ts';
import { gateProblem } from '../releases/feature-gates.ts';
import { ACQUITTED, defineCause, type FaultSignal } from './diagnoser.ts';
import { refusedGate, refusingMinor } from './shared/refusing-release.ts';
import { STAGE } from './stage.ts';

/** Lines without a gate to remove: one that needs another, a value that is no boolean, or a line that was cut short. */
const otherRefusal: FaultSignal = {
  anchors: [
    'ailed to set feature gates from',
    'in-flight KubeletConfiguration',
    'depends on features that are disabled',
    'ailed to parse kubelet flag',
  ],
  pattern:
    /set feature gates from|in-flight KubeletConfiguration|[Kk]ubelet.{0,200}?(?:depends on features|--feature-gates)/,
  unless: /unrecognized (?:feature gate|key): \w|cannot set feature gate \w|unknown flag/,
  from: ['kubelet'],
  fatal: true,
};

export const featureGateInvalid = defineCause<Gate[]>({
  id: 'feature-gate-invalid',
  title: 'A feature gate is removed, unknown or locked',
  stage: STAGE.gates,
  signals: [refusedGate, otherRefusal],
  explains: [],

  check(node) {
    const minor = refusingMinor(node) ?? 0;
    const logged = standingRefusals(node, refusedGate).map(({ values }) => values);
    const bad = kubeletGates(node).filter(
      ({ name, enabled }) =>
        (enabled !== undefined && gateProblem(name, enabled, minor)) ||
        logged.some(
          ({ subject, lockedAgainst }) => subject === name && (lockedAgainst ?? String(enabled)) === String(enabled),
        ),
    );
    // OpenShift's kubelet only warns about gates that it does not know.
    if (bad.length && (logged.length || distribution(node).id !== 'openshift'))
      return { found: true, details: bad, evidence: bad.map(({ citation }) => citation) };
    return everyFlagIsKnown(node) && settingsAreKnown(node) && !node.history.last(otherRefusal) ? ACQUITTED : undefined;
  },

  assess({ node, details, streaks }) {
    const logged = streaks.flatMap(({ last }) => last.values.subject ?? []);
    const names = [...new Set(details?.map(({ name }) => name) ?? logged)];
    if (!names.length) {
      const steps = findAndChange(
        node,
        ['feature-gates', 'featureGates'],
        'Correct or delete the gate that the error names.',
      );
      return {
        summary: 'The kubelet refuses its feature gates.',
        fixes: [startKubeletAfter(node, 'Correct the gates', 'manual', steps)],
      };
    }
    const listed = names.map((name) => {
      const locked = streaks.find(({ last }) => last.values.subject === name)?.last.values.lockedAgainst;
      const enabled = details?.find((gate) => gate.name === name)?.enabled ?? locked === 'true';
      const problem = gateProblem(name, enabled, refusingMinor(node) ?? 0);
      if (locked || problem?.kind === 'locked') return `${name} (locked to ${!enabled})`;
      return `${name} (${problem ? `removed in 1.${problem.since}` : 'unknown to this release'})`;
    });
    const early = !!details && stillActs(node, details);
    const steps = details
      ? removeKubeletGates(node, names)
      : findAndChange(node, names, 'Delete the gate; keep the others.');
    const source = note('Remove it also from whatever generates this file, or the next upgrade brings it back.');
    const title = `Remove ${names.length > 1 ? 'the gates' : 'the gate'}${early ? ' as you upgrade; it may still change behaviour' : ''}`;
    const who = node.target === undefined ? 'The kubelet exits' : `Kubelet 1.${node.target} will exit`;
    return {
      summary: `${who} on ${names.length > 1 ? 'feature gates' : 'a feature gate'}: ${listed.join(', ')}.`,
      fixes: [startKubeletAfter(node, title, early ? 'manual' : 'safe', [...steps, source])],
    };
  },

  manual: {
    what: `A gate is locked once its feature is stable, and removed some releases later. The kubelet exits on a locked gate
      with the other value, and on a removed or misspelt one with either value, in a flag or in any config file. For a gate
      in the config file, 1.34 panics with a stack trace instead of logging "command failed".`,
    fix: `Remove every such gate at once, since the kubelet names only one each time. With kubeadm, remove it from the
      kubelet-config ConfigMap too. If the gate turned a feature off, that feature is now on for good.`,
    avoid: `Do not flip a removed gate to the other value: the name itself is refused.`,
  },
});

/** Ahead of an upgrade, deleting a gate is sure to change nothing only if the installed release has locked it. */
function stillActs(node: Node, gates: Gate[]): boolean {
  const installed = minorOf(kubeletVersion(node).version) ?? 0;
  const settled = (name: string): boolean => [true, false].some((value) => gateProblem(name, value, installed));
  return node.target !== undefined && !gates.every(({ name }) => settled(name));
}
