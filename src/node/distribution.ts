import { fact } from './node.ts';

/** Where a distribution keeps things. What the node's own unit and flags say comes before these defaults. */
export interface Distribution {
  id: string;
  /** Any of these paths proves it. */
  markers: string[];
  /** The systemd units that run the kubelet, without `.service`. */
  kubeletUnits: string[];
  kubeletConfig?: string;
  /** Files that hold the kubelet's flags, weakest first. */
  environmentFiles: string[];
  staticPodPath?: string;
  containerdConfig: string;
}

const KUBEADM: Distribution = {
  id: 'kubeadm',
  markers: ['/var/lib/kubelet/kubeadm-flags.env'],
  kubeletUnits: ['kubelet'],
  kubeletConfig: '/var/lib/kubelet/config.yaml',
  environmentFiles: ['/var/lib/kubelet/kubeadm-flags.env', '/etc/default/kubelet', '/etc/sysconfig/kubelet'],
  staticPodPath: '/etc/kubernetes/manifests',
  containerdConfig: '/etc/containerd/config.toml',
};

/** Those built on kubeadm come before it. */
export const DISTRIBUTIONS: Distribution[] = [KUBEADM];

/** `assumed` when the evidence has no sign of any. */
export const distribution = fact((node): Distribution & { assumed: boolean } => {
  const found = DISTRIBUTIONS.find(({ markers }) => markers.some((path) => node.files.exists(path)));
  return { ...(found ?? KUBEADM), assumed: !found };
});
