import type { Node } from '../node/node.ts';
import type { Wants } from './probe.ts';
import { apiConnectionProbes } from './probes/api-connection.ts';
import { changeProbes } from './probes/changes.ts';
import { hostProbes } from './probes/host.ts';
import { identityProbes } from './probes/identity.ts';
import { kubeletStartProbes } from './probes/kubelet-start.ts';
import { kubeletProbes } from './probes/kubelet.ts';
import { networkProbes } from './probes/network.ts';
import { resourceProbes } from './probes/resources.ts';
import { runtimeHealthProbes } from './probes/runtime-health.ts';
import { runtimeProbes } from './probes/runtime.ts';
import { staticPodProbes } from './probes/static-pods.ts';
import { upgradeProbes } from './probes/upgrade.ts';

/** What to gather. Each row is asked again as the evidence grows, so it can follow the paths that the node names. */
export const PROBES: ((node: Node) => Wants)[] = [
  hostProbes,
  kubeletProbes,
  kubeletStartProbes,
  runtimeProbes,
  runtimeHealthProbes,
  staticPodProbes,
  apiConnectionProbes,
  identityProbes,
  resourceProbes,
  networkProbes,
  upgradeProbes,
  changeProbes,
];
