import type { Node } from '../../node/node.ts';
import { CONTROL_PLANE_PODS, manifestPatterns, staticPodPath } from '../../node/static-pods.ts';
import type { Wants } from '../probe.ts';

export function staticPodProbes(node: Node): Wants {
  const path = staticPodPath(node);
  return {
    read: path ? manifestPatterns(path) : [],
    tail: CONTROL_PLANE_PODS.map((name) => `/var/log/pods/kube-system_${name}-*/*/*.log`),
  };
}
