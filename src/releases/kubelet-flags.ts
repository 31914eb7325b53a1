// Kubelet flags that a release no longer accepts.
// Sources: the release notes (kubernetes/sig-release releases/) and the names in kubelet builds.

import { flagLookup } from './flag-removal.ts';
import type { FlagRemoval, FlagRow } from './flag-removal.ts';

const LEAVE_DOCKERSHIM = 'The node needs a CRI runtime: containerd, CRI-O or cri-dockerd.';

const REMOVED_FLAGS: readonly FlagRow[] = [
  ['require-kubeconfig', { removedIn: 10, safeToDeleteFrom: 10 }],
  ['cadvisor-port', { removedIn: 12, safeToDeleteFrom: 12 }],
  [
    'allow-privileged',
    { removedIn: 15, note: 'Privileged containers are allowed unless an admission policy forbids them.' },
  ],
  [
    'bootstrap-checkpoint-path',
    { removedIn: 19, note: 'Pods that must start without the API server have to be static pods.' },
  ],
  ['experimental-dockershim', { removedIn: 20, note: 'The kubelet can no longer run as dockershim alone.' }],
  ['enable-cadvisor-json-endpoints', { removedIn: 21, note: 'Read /stats/summary or /metrics/cadvisor instead.' }],
  ['chaos-chance redirect-container-streaming', { removedIn: 22, safeToDeleteFrom: 22 }],
  ['experimental-bootstrap-kubeconfig', { removedIn: 23, renamedTo: 'bootstrap-kubeconfig' }],
  [
    'seccomp-profile-root',
    {
      removedIn: 23,
      note: 'Profiles are read from seccomp/ under the root directory of the kubelet; move them there.',
    },
  ],
  [
    'network-plugin network-plugin-mtu cni-conf-dir cni-bin-dir cni-cache-dir',
    {
      removedIn: 24,
      safeToDeleteFrom: 24,
      note: 'Only dockershim used it. The container runtime has its own CNI settings; set any custom value there.',
    },
  ],
  [
    `docker-endpoint docker-root docker-env-metadata-whitelist docker-tls docker-tls-ca docker-tls-cert
    docker-tls-key experimental-dockershim-root-directory image-pull-progress-deadline non-masquerade-cidr`,
    { removedIn: 24, safeToDeleteFrom: 24, note: `Only the built-in Docker support used it. ${LEAVE_DOCKERSHIM}` },
  ],
  [
    'dynamic-config-dir',
    { removedIn: 24, note: 'Settings are no longer fetched from a ConfigMap; put them in the --config file.' },
  ],
  [
    'experimental-check-node-capabilities-before-mount really-crash-for-testing',
    { removedIn: 24, safeToDeleteFrom: 24 },
  ],
  ['experimental-kernel-memcg-notification', { removedIn: 25, renamedTo: 'kernel-memcg-notification' }],
  [
    'container-runtime',
    {
      removedIn: 27,
      safeToDeleteFrom: 24,
      note: `From 1.24 its only value is "remote"; keep --container-runtime-endpoint. ${LEAVE_DOCKERSHIM}`,
    },
  ],
  [
    'master-service-namespace',
    { removedIn: 27, note: 'The kubernetes Service is always looked up in the default namespace.' },
  ],
  [
    'azure-container-registry-config',
    {
      removedIn: 30,
      note: 'Pulls from Azure Container Registry need a credential provider (--image-credential-provider-config) or pull secrets.',
    },
  ],
  ['iptables-masquerade-bit iptables-drop-bit', { removedIn: 31, safeToDeleteFrom: 28 }],
  ['keep-terminated-pod-volumes', { removedIn: 31, note: 'The volumes of a terminated pod are always unmounted.' }],
  [
    'cloud-config',
    {
      removedIn: 34,
      safeToDeleteFrom: 31,
      note: 'Only built-in cloud providers read it; an external cloud controller manager has its own.',
    },
  ],
  [
    'register-schedulable',
    { removedIn: 34, note: 'To keep pods off a new node, use registerWithTaints in the kubelet configuration.' },
  ],
  [
    'pod-infra-container-image',
    {
      removedIn: 35,
      safeToDeleteFrom: 30,
      note: 'The container runtime chooses the pause image: sandbox_image or pinned_images.sandbox in containerd, pause_image in CRI-O.',
    },
  ],
  [
    'containerd containerd-namespace',
    {
      removedIn: 37,
      note: 'It told cAdvisor where to find containerd. If the value is not the default, check container metrics afterwards.',
    },
  ],
  [
    'boot-id-file machine-id-file',
    { removedIn: 37, note: 'The ID in the node status is read from its standard file.' },
  ],
  [
    `application-metrics-count-limit container-hints enable-load-reader event-storage-age-limit
    event-storage-event-limit global-housekeeping-interval log-cadvisor-usage`,
    { removedIn: 37, note: 'Deleting it changes only how cAdvisor gathers statistics.' },
  ],
  [
    `storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password
    storage-driver-secure storage-driver-table storage-driver-user`,
    { removedIn: 37, safeToDeleteFrom: 19 },
  ],
];

/** Takes a name without leading dashes. */
export const kubeletFlagRemoval: (name: string) => FlagRemoval | undefined = flagLookup(REMOVED_FLAGS);

export function kubeletFlagRemovedIn(name: string): number | undefined {
  return kubeletFlagRemoval(name)?.removedIn;
}
