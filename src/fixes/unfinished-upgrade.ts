/**
 * A static pod's id is a hash of the pod as the kubelet decodes it, which changes between releases. So the first start of
 * another release replaces those pods, whichever fix lets it start.
 */
import { isAfter } from '../logs/history.ts';
import { marks } from '../logs/marks.ts';
import { kubeletUnit } from '../node/kubelet-command.ts';
import { exactKubeletMinor } from '../node/kubelet-version.ts';
import { fact, type Node } from '../node/node.ts';
import { staticPods } from '../node/static-pods.ts';
import { minorOf } from '../node/version.ts';
import { note, type Fix } from './fix.ts';

/** The release that made the static pods which still run, if another one is installed now. */
const replacedMinor = fact((node): number | undefined => {
  // The new release may log its version and still die before it touches a pod.
  const up = node.history.last(marks.kubeletInitialized, marks.registered);
  const last = node.history.streaks(marks.kubeletVersion).find(({ first }) => !up || isAfter(up, first))?.last;
  const [ran, installed] = [minorOf(last?.values.version), exactKubeletMinor(node)];
  if (node.target !== undefined || !last || installed === undefined || ran === installed) return undefined;
  return staticPods(node).length && !node.history.after(last, marks.boot) ? ran : undefined;
});

export function countingUpgrade(node: Node, fix: Fix): Fix {
  const starts = fix.steps.some((step) => step.kind === 'restart' && step.unit === kubeletUnit(node).name);
  const from = starts ? replacedMinor(node) : undefined;
  if (from === undefined) return fix;
  return {
    ...fix,
    risk: fix.risk === 'safe' ? 'disruptive' : fix.risk,
    steps: [note(`Kubelet 1.${from} ran last, so this release will restart the static pods.`), ...fix.steps],
  };
}
