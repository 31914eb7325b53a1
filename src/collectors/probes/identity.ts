import { literal } from '../../node/files.ts';
import { bootstrapKubeconfigPath, kubeconfigPath } from '../../node/kubeconfig.ts';
import type { Node } from '../../node/node.ts';
import type { Wants } from '../probe.ts';

export function identityProbes(node: Node): Wants {
  return { read: [kubeconfigPath(node), bootstrapKubeconfigPath(node)].map((path) => path && literal(path)) };
}
