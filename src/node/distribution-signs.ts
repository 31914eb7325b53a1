/** What a log's lines say about the distribution, its unit and its runtime. */
import type { Hit } from '../logs/signal.ts';
import { DISTRIBUTIONS, type Distribution, type DistributionId } from './distribution-table.ts';
import { fact, type Node } from './node.ts';

/** A program's name in the journal, or its unit as systemd names or describes it. */
const LAUNCHERS: Partial<Record<DistributionId, RegExp>> = {
  rke2: /^rke2|Rancher Kubernetes Engine v2|\brke2-(?:server|agent)\.service/,
  k3s: /^k3s|Lightweight Kubernetes|\bk3s(?:-agent)?\.service/,
  k0s: /^k0s|k0s - Zero|\bk0s(?:worker|controller)\.service/,
  microk8s: /microk8s\.daemon-/,
};

/** Paths, version suffixes and names that only its own programs log. */
const SIGNS: Record<DistributionId, RegExp> = {
  rke2: /\/rancher\/rke2\b|\d[+-]rke2r\d/,
  // RKE2's containerd has k3s's socket and version suffix.
  k3s: /\/rancher\/k3s\b|\bv1\.\d+\.\d+\+k3s\d/,
  k0s: /\/(?:var\/lib|run|etc)\/k0s\b|\d[+-]k0s|component=kubelet stream=/,
  microk8s: /\/snap\/microk8s\//,
  openshift: /kubenswrapper|rhaos4|node\.openshift\.io|\/etc\/kubernetes\/cni\/net\.d|pod="openshift-/,
  deckhouse: /d8-kubelet-forker|containerd-deckhouse|\/opt\/deckhouse\/|node\.deckhouse\.io|bashible/,
  eks: /\d-eks-[0-9a-f]{6}|\/etc\/eks\/|\.eks\.amazonaws\.com|nodeadm|\/etc\/kubernetes\/kubelet\/(?:kubelet-)?config\.json/,
  kubespray: /\/etc\/kubernetes\/kubelet(?:-config\.yaml|\.env)/,
  kind: /\bkind-(?:control-plane|worker)|kind:\/\/|kubelet-kubepods/,
  kubeadm: /kubeadm|kubelet: The Kubernetes Node Agent/,
};

/** A launcher that was heard this lately is in use, even if a leftover kubelet unit fails beside it. */
const IN_USE_SECONDS = 600;

/** Newest first, without what containers log. */
export const nodeHits = fact((node): Hit[] =>
  node.history.latest().filter(({ component }) => component !== 'container'),
);

export const loggedDistribution = fact((node): Distribution | undefined => {
  const hits = nodeHits(node);
  const ofKubelet = hits.filter(({ component, program }) => component === 'kubelet' && program);
  const launched = ofKubelet.find(launcherOf);
  if (launched && (launched === ofKubelet[0] || node.history.age(launched) < IN_USE_SECONDS))
    return launcherOf(launched);
  // A kubelet that systemd runs may well log a pod's hostPath under /var/lib/rancher.
  const possible = DISTRIBUTIONS.filter(({ launcher }) => !ofKubelet.length || launcher === 'systemd');
  return possible.find(({ id }) => hits.some(({ text, source }) => SIGNS[id].test(`${source.name} ${text}`)));
});

function launcherOf({ program, message }: Hit): Distribution | undefined {
  return DISTRIBUTIONS.find(({ id }) => LAUNCHERS[id]?.test((program === 'systemd' ? message : program) ?? ''));
}

/** How a unit shows in a line other than by its name. */
const ROLES: Record<string, RegExp | undefined> = {
  k3s: /Starting k3s v|k3s is up and running/,
  'k3s-agent': /Starting k3s agent/,
  'rke2-server': /Engine v2 \(server\)|Starting rke2 v|rke2 is up and running/,
  'rke2-agent': /Engine v2 \(agent\)|Starting rke2 agent/,
  k0scontroller: /component=(?:kube-apiserver|etcd|kine)\b/,
};

export function loggedUnit(node: Node, units: string[]): string | undefined {
  const unitIn = ({ message }: Hit): string | undefined =>
    units.find((unit) => message.includes(`${unit}.service`) || ROLES[unit]?.test(message));
  return nodeHits(node).map(unitIn).find(Boolean);
}
