import type { Snapshot } from '../bundle/snapshot.ts';
import { History } from '../logs/history.ts';
import { Files } from './files.ts';

/** All that is known of one node. Facts are worked out from it on demand, once each. */
export interface Node {
  snapshot: Snapshot;
  files: Files;
  history: History;
  /** The minor release (37 for 1.37) that the state checks are asked about, when it is not the installed one. */
  target?: number;
}

export function nodeOf(snapshot: Snapshot, history: History = new History(), target?: number): Node {
  return { snapshot, files: new Files(snapshot), history, target };
}

/** Remembers the result for each node. */
export function fact<Value>(derive: (node: Node) => Value): (node: Node) => Value {
  const known = new WeakMap<Node, Value>();
  return (node) => {
    if (!known.has(node)) known.set(node, derive(node));
    return known.get(node) as Value;
  };
}
