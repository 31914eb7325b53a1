// The pause, etcd and CoreDNS images that each kubeadm release wants.
// Sources: kubernetes/minikube pkg/minikube/constants/constants_kubeadm_images.go, which records
// `kubeadm config images list` for every patch release; for 1.37, kubeadm's constants.go.

type Tags = readonly [fromPatch: number, etcd: string, coredns: string];
type Release = readonly [pause: string, lastKnownPatch: number, ...tags: Tags[]];

const RELEASES: Readonly<Record<number, Release>> = {
  19: ['3.2', 16, [0, '3.4.9-1', '1.7.0'], [1, '3.4.13-0', '1.7.0']],
  20: ['3.2', 15, [0, '3.4.13-0', '1.7.0']],
  21: ['3.4.1', 14, [0, '3.4.13-0', 'v1.8.0']],
  22: ['3.5', 17, [0, '3.5.0-0', 'v1.8.4'], [17, '3.5.6-0', 'v1.8.4']],
  23: ['3.6', 17, [0, '3.5.1-0', 'v1.8.6'], [14, '3.5.5-0', 'v1.8.6'], [15, '3.5.6-0', 'v1.8.6']],
  24: ['3.7', 17, [0, '3.5.3-0', 'v1.8.6'], [8, '3.5.5-0', 'v1.8.6'], [9, '3.5.6-0', 'v1.8.6']],
  25: [
    '3.8',
    16,
    [0, '3.5.4-0', 'v1.9.3'],
    [4, '3.5.5-0', 'v1.9.3'],
    [5, '3.5.6-0', 'v1.9.3'],
    [15, '3.5.9-0', 'v1.9.3'],
  ],
  26: ['3.9', 15, [0, '3.5.6-0', 'v1.9.3'], [10, '3.5.9-0', 'v1.9.3'], [13, '3.5.10-0', 'v1.9.3']],
  27: [
    '3.9',
    16,
    [0, '3.5.7-0', 'v1.10.1'],
    [7, '3.5.9-0', 'v1.10.1'],
    [10, '3.5.10-0', 'v1.10.1'],
    [12, '3.5.12-0', 'v1.10.1'],
  ],
  28: [
    '3.9',
    15,
    [0, '3.5.9-0', 'v1.10.1'],
    [6, '3.5.10-0', 'v1.10.1'],
    [8, '3.5.12-0', 'v1.10.1'],
    [14, '3.5.15-0', 'v1.10.1'],
  ],
  29: [
    '3.9',
    15,
    [0, '3.5.10-0', 'v1.11.1'],
    [3, '3.5.12-0', 'v1.11.1'],
    [9, '3.5.15-0', 'v1.11.1'],
    [11, '3.5.16-0', 'v1.11.1'],
  ],
  30: ['3.9', 14, [0, '3.5.12-0', 'v1.11.1'], [5, '3.5.15-0', 'v1.11.3']],
  31: ['3.10', 14, [0, '3.5.15-0', 'v1.11.1'], [1, '3.5.15-0', 'v1.11.3'], [14, '3.5.24-0', 'v1.11.3']],
  32: ['3.10', 13, [0, '3.5.16-0', 'v1.11.3'], [10, '3.5.24-0', 'v1.11.3']],
  33: ['3.10', 13, [0, '3.5.21-0', 'v1.12.0'], [6, '3.5.24-0', 'v1.12.0']],
  34: ['3.10.1', 10, [0, '3.6.4-0', 'v1.12.1'], [2, '3.6.5-0', 'v1.12.1']],
  35: ['3.10.1', 7, [0, '3.6.6-0', 'v1.13.1']],
  36: ['3.10.2', 3, [0, '3.6.8-0', 'v1.14.2']],
  37: ['3.10.2', 0, [0, '3.7.0-0', 'v1.14.6']],
};

/** Image tags, without registry or name. */
export interface KubeadmImages {
  readonly pause: string;
  readonly etcd: string;
  readonly coredns: string;
  /**
   * False when the patch release was not given or is newer than the table. The tags are then the
   * newest known, and `kubeadm config images list` may name later ones for etcd and CoreDNS.
   */
  readonly exact: boolean;
}

export function kubeadmImages(minor: number, patch?: number): KubeadmImages | undefined {
  const release = RELEASES[minor];
  if (!release) return undefined;
  const [pause, lastKnownPatch, ...changes] = release;
  const tags = changes.findLast(([fromPatch]) => fromPatch <= (patch ?? lastKnownPatch));
  if (!tags) return undefined;
  return { pause, etcd: tags[1], coredns: tags[2], exact: patch !== undefined && patch <= lastKnownPatch };
}
