/** Steps for the pod network, whose files on a node are written by its agent's pod. */
import { distribution } from '../node/distribution.ts';
import { nodeName } from '../node/identity.ts';
import type { Node } from '../node/node.ts';
import { byHand, run, type Step } from './fix.ts';
import { kubeletStopsSaying } from './runtime-repair.ts';
import { blank, sh, type Shell } from './shell.ts';

export function listPodsHere(node: Node): Step {
  const name = nodeName(node) ?? blank('NODE');
  return run(sh`${distribution(node).kubectl} get pods -A --field-selector spec.nodeName=${name}`);
}

export function reviveAgent(node: Node, agent: string = "the network's agent"): Step[] {
  return [
    listPodsHere(node),
    byHand(
      `If the pod of ${agent} fails, its log says why. If it runs, delete it: the new one sets the node up again.`,
    ),
  ];
}

export function networkIsReady(node: Node): Shell[] {
  return kubeletStopsSaying(node, 'NetworkPluginNotReady');
}
