/** The files that a distribution writes by itself, and where their content comes from. */
import { dirname } from 'node:path/posix';
import { SNAP } from './distribution-table.ts';
import { distribution } from './distribution.ts';
import type { Node } from './node.ts';

export interface Generated {
  /**
   * `start`: the restart that a fix needs would undo an edit. `agent`: an agent on the node reverts or flags it.
   * `later`: it holds until the next boot or run of the installer.
   */
  rewritten: 'start' | 'agent' | 'later';
  /** Where to make the change instead. */
  source: string;
}

type Rule = [path: RegExp, rewritten: Generated['rewritten'], source: string];

export function generatedFile(node: Node, path: string): Generated | undefined {
  const rule = rulesOf(node).find(([pattern]) => pattern.test(path));
  return rule && { rewritten: rule[1], source: rule[2] };
}

/** The operator's templates for the containerd config, the preferred one first. */
export function containerdTemplates(node: Node): string[] {
  const { launcher, containerdConfig, otherRuntime } = distribution(node);
  if (launcher === 'microk8s') return [`${SNAP.SNAP_DATA}/args/containerd-template.toml`];
  const names = launcher === 'rancher' && !otherRuntime ? ['config-v3.toml.tmpl', 'config.toml.tmpl'] : [];
  return names.map((name) => `${dirname(containerdConfig)}/${name}`);
}

function rulesOf(node: Node): Rule[] {
  const { id, containerdConfig } = distribution(node);
  const templates = containerdTemplates(node);
  const template = templates.find((path) => node.files.read(path));
  switch (id) {
    case 'k3s':
    case 'rke2': {
      const config = `/etc/rancher/${id}/config.yaml`;
      const anyTemplate = `a template beside it: config-v3.toml.tmpl for containerd 2, or else config.toml.tmpl`;
      return [
        [/\/agent\/etc\/containerd\/config\.toml$/, 'start', template ?? anyTemplate],
        [/\/kubelet\.conf\.d\/00-\w+-defaults\.conf$|\/agent\/\w+\.kubeconfig$/, 'start', config],
        [
          /\/pod-manifests\/(?:etcd|kube-(?:apiserver|controller-manager|scheduler|proxy)|cloud-controller-manager)\.yaml$/,
          'start',
          config,
        ],
        [/\/config\.yaml\.d\/50-rancher\.yaml$/, 'later', "the cluster's machine config in Rancher"],
      ];
    }
    case 'k0s': {
      const taken = node.files.read(containerdConfig)?.text.startsWith('# k0s_managed=true') === false;
      const dropIn = 'a file in /etc/k0s/containerd.d';
      return [
        [/^\/run\/k0s\/kubelet\//, 'start', "spec.workerProfiles in the controllers' k0s.yaml"],
        [/^\/run\/k0s\/containerd-cri\.toml$/, 'start', dropIn],
        ...(taken ? [] : [[/^\/etc\/k0s\/containerd\.toml$/, 'start', dropIn] satisfies Rule]),
      ];
    }
    case 'microk8s':
      return [[/\/args\/containerd\.toml$/, 'start', templates[0] ?? '']];
    case 'deckhouse':
      return [
        [
          /^\/var\/lib\/kubelet\/config\.yaml$|\/10-deckhouse\.conf$/,
          'agent',
          'the NodeGroup, or a NodeGroupConfiguration',
        ],
        [
          /^\/etc\/containerd\/(?:config|deckhouse)\.toml$/,
          'agent',
          'a NodeGroupConfiguration that adds a containerd drop-in',
        ],
      ];
    case 'openshift':
      return [
        [/^\/etc\/kubernetes\/kubelet\.conf$/, 'agent', 'a KubeletConfig'],
        [/^\/etc\/crio\//, 'agent', 'a ContainerRuntimeConfig or MachineConfig'],
        [/\/kubelet\.service(?:$|\.d\/)/, 'agent', 'a MachineConfig'],
      ];
    case 'eks':
      return [
        [
          /^\/etc\/eks\/kubelet\/environment$|\/kubelet\.service$/,
          'later',
          'spec.kubelet.flags of the NodeConfig in the user data',
        ],
        [/\/config\.json$|\/\d0-nodeadm\.conf$/, 'later', 'spec.kubelet.config of the NodeConfig in the user data'],
        [/^\/etc\/containerd\/config\.toml$/, 'later', 'spec.containerd.config of the NodeConfig in the user data'],
      ];
    case 'kubespray':
      return [
        [
          /^\/etc\/kubernetes\/kubelet(?:\.env|-config\.yaml)$|^\/etc\/containerd\/config\.toml$/,
          'later',
          'the inventory',
        ],
      ];
    default:
      return [];
  }
}
