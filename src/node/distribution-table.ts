/** Where each distribution keeps things. What the node's own unit and flags say comes before these defaults. */

export type DistributionId =
  'kubeadm' | 'kind' | 'kubespray' | 'eks' | 'deckhouse' | 'openshift' | 'k3s' | 'rke2' | 'k0s' | 'microk8s';

export interface Distribution {
  id: DistributionId;
  name: string;
  /** Any of these paths shows that it has been set up here. */
  markers: string[];
  /** Tells its `kubelet.service` from the others', in the text of the unit and its drop-ins. */
  unitSign?: RegExp;
  /** The systemd units that run the kubelet, without `.service`. A node uses one of them. */
  kubeletUnits: string[];
  /** Who builds the kubelet's command line. */
  launcher: 'systemd' | 'rancher' | 'k0s' | 'microk8s';
  /** Whether kubeadm made the node's certificates and kubeconfigs, so that its commands apply. */
  kubeadm: boolean;
  /** The folder that `--data-dir` moves. */
  dataFolder?: string;

  /** Prints the kubelet's version with `--version`, where the unit does not name the kubelet itself. */
  versionProgram?: string;
  kubeletConfig?: string;
  kubeletDropIns?: string;
  /** Files that hold the kubelet's flags, weakest first. */
  environmentFiles: string[];
  kubeletRoot: string;
  kubeconfig: string;
  /** The kubelet's `--cert-dir`. */
  certificateFolder: string;
  staticPodPath?: string;

  /** The runtime that it comes with. */
  runtime: 'containerd' | 'cri-o';
  /** Undefined where the kubelet's unit starts containerd too. */
  containerdUnit?: string;
  containerdProgram: string;
  containerdConfig: string;
  containerdSocket: string;
  containerdRoot: string;
  cniConfigFolder: string;
  cniBinaryFolder: string;

  /** Logs that do not go to the journal. */
  logFiles: string[];
  /** Units that write the node's configuration, and whose journal may say why it is missing. */
  setupUnits: string[];
  kubectl: string[];
}

export const KUBEADM: Distribution = {
  id: 'kubeadm',
  name: 'kubeadm',
  markers: ['/var/lib/kubelet/kubeadm-flags.env'],
  unitSign: /KUBELET_KUBEADM_ARGS/,
  kubeletUnits: ['kubelet'],
  launcher: 'systemd',
  kubeadm: true,
  kubeletConfig: '/var/lib/kubelet/config.yaml',
  environmentFiles: ['/var/lib/kubelet/kubeadm-flags.env', '/etc/default/kubelet', '/etc/sysconfig/kubelet'],
  kubeletRoot: '/var/lib/kubelet',
  kubeconfig: '/etc/kubernetes/kubelet.conf',
  certificateFolder: '/var/lib/kubelet/pki',
  staticPodPath: '/etc/kubernetes/manifests',
  runtime: 'containerd',
  containerdUnit: 'containerd',
  containerdProgram: 'containerd',
  containerdConfig: '/etc/containerd/config.toml',
  containerdSocket: '/run/containerd/containerd.sock',
  containerdRoot: '/var/lib/containerd',
  cniConfigFolder: '/etc/cni/net.d',
  cniBinaryFolder: '/opt/cni/bin',
  logFiles: [],
  setupUnits: [],
  kubectl: ['kubectl'],
};

const KIND: Distribution = { ...KUBEADM, id: 'kind', name: 'kind', markers: ['/kind/version'], unitSign: /\/kind\// };

const KUBESPRAY: Distribution = {
  ...KUBEADM,
  id: 'kubespray',
  name: 'Kubespray',
  markers: ['/etc/kubernetes/kubelet.env'],
  unitSign: /\/etc\/kubernetes\/kubelet\.env/,
  kubeletConfig: '/etc/kubernetes/kubelet-config.yaml',
  environmentFiles: ['/etc/kubernetes/kubelet.env'],
};

const EKS: Distribution = {
  ...KUBEADM,
  id: 'eks',
  name: 'EKS',
  markers: ['/etc/eks', '/etc/kubernetes/kubelet/config.json', '/etc/kubernetes/kubelet/kubelet-config.json'],
  unitSign: /\/etc\/eks\/|\/kubelet\/kubelet-config\.json/,
  kubeadm: false,
  kubeletConfig: '/etc/kubernetes/kubelet/config.json',
  kubeletDropIns: '/etc/kubernetes/kubelet/config.json.d',
  environmentFiles: ['/etc/eks/kubelet/environment'],
  kubeconfig: '/var/lib/kubelet/kubeconfig',
  staticPodPath: undefined,
  setupUnits: ['nodeadm-config', 'nodeadm-run'],
};

const DECKHOUSE: Distribution = {
  ...KUBEADM,
  id: 'deckhouse',
  name: 'Deckhouse',
  markers: ['/var/lib/bashible', '/etc/containerd/deckhouse.toml'],
  unitSign: /deckhouse/,
  kubeadm: false,
  environmentFiles: [],
  containerdUnit: 'containerd-deckhouse',
  containerdProgram: '/opt/deckhouse/bin/containerd',
};

const OPENSHIFT: Distribution = {
  ...KUBEADM,
  id: 'openshift',
  name: 'OpenShift',
  markers: ['/etc/machine-config-daemon', '/etc/openshift/kubelet.conf.d'],
  unitSign: /--config=\/etc\/kubernetes\/kubelet\.conf\b|openshift\.io/,
  kubeadm: false,
  versionProgram: '/usr/bin/kubelet',
  kubeletConfig: '/etc/kubernetes/kubelet.conf',
  kubeletDropIns: '/etc/openshift/kubelet.conf.d',
  environmentFiles: [],
  kubeconfig: '/var/lib/kubelet/kubeconfig',
  runtime: 'cri-o',
  cniConfigFolder: '/etc/kubernetes/cni/net.d',
  cniBinaryFolder: '/var/lib/cni/bin',
  kubectl: ['oc'],
};

const OWN_LAUNCHER = {
  ...KUBEADM,
  unitSign: undefined,
  kubeadm: false,
  kubeletConfig: undefined,
  environmentFiles: [],
  staticPodPath: undefined,
  containerdUnit: undefined,
};

function rancher(id: 'k3s' | 'rke2'): Distribution {
  const agent = `/var/lib/rancher/${id}/agent`;
  return {
    ...OWN_LAUNCHER,
    id,
    markers: [agent, `/etc/rancher/${id}/config.yaml`, `/etc/rancher/${id}/config.yaml.d`],
    launcher: 'rancher',
    dataFolder: `/var/lib/rancher/${id}`,
    kubeletDropIns: `${agent}/etc/kubelet.conf.d`,
    kubeconfig: `${agent}/kubelet.kubeconfig`,
    staticPodPath: `${agent}/pod-manifests`,
    containerdConfig: `${agent}/etc/containerd/config.toml`,
    containerdSocket: '/run/k3s/containerd/containerd.sock',
    containerdRoot: `${agent}/containerd`,
  };
}

const K3S: Distribution = {
  ...rancher('k3s'),
  name: 'k3s',
  kubeletUnits: ['k3s', 'k3s-agent'],
  versionProgram: 'k3s',
  containerdProgram: '/var/lib/rancher/k3s/data/current/bin/containerd',
  cniConfigFolder: '/var/lib/rancher/k3s/agent/etc/cni/net.d',
  cniBinaryFolder: '/var/lib/rancher/k3s/data/current/bin',
  logFiles: ['/var/lib/rancher/k3s/agent/containerd/containerd.log', '/var/log/k3s.log', '/var/log/k3s-agent.log'],
};

const RKE2: Distribution = {
  ...rancher('rke2'),
  name: 'RKE2',
  kubeletUnits: ['rke2-server', 'rke2-agent'],
  versionProgram: '/var/lib/rancher/rke2/bin/kubelet',
  containerdProgram: '/var/lib/rancher/rke2/bin/containerd',
  logFiles: ['/var/lib/rancher/rke2/agent/logs/kubelet.log', '/var/lib/rancher/rke2/agent/containerd/containerd.log'],
};

const K0S: Distribution = {
  ...OWN_LAUNCHER,
  id: 'k0s',
  name: 'k0s',
  markers: ['/var/lib/k0s', '/etc/k0s/containerd.toml', '/run/k0s/kubelet/config.yaml'],
  kubeletUnits: ['k0sworker', 'k0scontroller'],
  launcher: 'k0s',
  dataFolder: '/var/lib/k0s',
  versionProgram: '/var/lib/k0s/bin/kubelet',
  kubeletConfig: '/run/k0s/kubelet/config.yaml',
  kubeletRoot: '/var/lib/k0s/kubelet',
  kubeconfig: '/var/lib/k0s/kubelet.conf',
  certificateFolder: '/var/lib/k0s/kubelet/pki',
  containerdProgram: '/var/lib/k0s/bin/containerd',
  containerdConfig: '/etc/k0s/containerd.toml',
  containerdSocket: '/run/k0s/containerd.sock',
  containerdRoot: '/var/lib/k0s/containerd',
  kubectl: ['k0s', 'kubectl'],
};

export const SNAP = {
  SNAP: '/snap/microk8s/current',
  SNAP_DATA: '/var/snap/microk8s/current',
  SNAP_COMMON: '/var/snap/microk8s/common',
};

const MICROK8S: Distribution = {
  ...OWN_LAUNCHER,
  id: 'microk8s',
  name: 'MicroK8s',
  markers: [`${SNAP.SNAP_DATA}/args`],
  kubeletUnits: ['snap.microk8s.daemon-kubelite'],
  launcher: 'microk8s',
  kubeletRoot: `${SNAP.SNAP_COMMON}/var/lib/kubelet`,
  kubeconfig: `${SNAP.SNAP_DATA}/credentials/kubelet.config`,
  certificateFolder: `${SNAP.SNAP_DATA}/certs`,
  containerdUnit: 'snap.microk8s.daemon-containerd',
  containerdProgram: `${SNAP.SNAP}/bin/containerd`,
  containerdConfig: `${SNAP.SNAP_DATA}/args/containerd.toml`,
  containerdSocket: `${SNAP.SNAP_COMMON}/run/containerd.sock`,
  containerdRoot: `${SNAP.SNAP_COMMON}/var/lib/containerd`,
  cniConfigFolder: `${SNAP.SNAP_DATA}/args/cni-network`,
  cniBinaryFolder: `${SNAP.SNAP_DATA}/opt/cni/bin`,
  kubectl: ['microk8s', 'kubectl'],
};

/** The earlier one wins a tie, so those built on kubeadm come before it. */
export const DISTRIBUTIONS: Distribution[] = [
  RKE2,
  K3S,
  K0S,
  MICROK8S,
  OPENSHIFT,
  DECKHOUSE,
  EKS,
  KUBESPRAY,
  KIND,
  KUBEADM,
];
