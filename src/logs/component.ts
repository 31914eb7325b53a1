import type { Component } from './entry.ts';

const KUBELET = /kubelet|kubelite|hyperkube|kubenswrapper|^(?:k3s|rke2|k0s|microshift|origin-node|atomic-openshift)/;
const RUNTIME = /containerd|^(?:cri-?o|docker|cri-docker|conmon|runc|crun)/;
const CONTROL_PLANE =
  /^(?:etcd|kube-apiserver|kube-controller-manager|kube-scheduler)|daemon-(?:apiserver|etcd|k8s-dqlite)/;

/** Programs that pass on other programs' output, or whose name says nothing. */
const RELAYS =
  /^(?:sh|bash|env|python3?|cloud-init|user-data|kubeadm|nodeadm|bashible|rc\.local|ansible|unknown)|\.sh$/;
const GO_LOG_LINE = /^(?:[IWEF]\d{4} \d\d:|time="|\{"(?:ts|level)":)/;

/** One process that is kubelet, runtime supervisor and control plane at once. */
export const ALL_IN_ONE = /^(?:k3s|rke2|k0s|microshift)|kubelite/;

/** The component that a program or unit of this name is, if it is one of the node's. */
export function componentNamed(name: string): Component | undefined {
  if (KUBELET.test(name)) return 'kubelet';
  if (RUNTIME.test(name)) return 'runtime';
  return CONTROL_PLANE.test(name) ? 'control-plane' : undefined;
}

export function componentOf(program: string, message: string): Component | undefined {
  if (program === 'kernel' || program === 'audit' || program === 'audispd') return 'kernel';
  if (program === 'systemd' || program === 'init.scope' || program.startsWith('(')) return unitComponent(message);
  if (program.startsWith('systemd-')) return 'systemd';
  return componentNamed(program) ?? (RELAYS.test(program) || GO_LOG_LINE.test(message) ? undefined : 'other');
}

/** systemd names the unit or, in older releases, gives only its description. */
export function unitComponent(message: string): Component {
  const unit = /([\w.@-]{1,80})\.service\b/.exec(message)?.[1];
  if (unit) return componentNamed(unit) ?? 'systemd';
  if (/^St\w+ (?:kubelet|Kubernetes Kubelet|Lightweight Kubernetes|Rancher Kubernetes|k0s)/i.test(message))
    return 'kubelet';
  return /^St\w+ (?:containerd container|Container Runtime Interface|Docker Application)/.test(message)
    ? 'runtime'
    : 'systemd';
}

/** What the name of a container's log file says of its lines. */
export function componentOfSource(name: string): Component | undefined {
  const pod = /\/pods\/[^/_]+_([^/]+)\//.exec(name)?.[1] ?? /\/containers\/([^/]+)\.log$/.exec(name)?.[1];
  if (pod === undefined) return undefined;
  return CONTROL_PLANE.test(pod) ? 'control-plane' : 'container';
}
