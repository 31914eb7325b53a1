/** The flags and gates that kubeadm, Cluster API and kind hand to the next node. */
import type { Node } from '../node/node.ts';
import { fact } from '../node/node.ts';
import type { ControlPlaneComponent } from '../releases/control-plane-flags.ts';
import type { Citation } from '../syntax/text-file.ts';
import { asRecord, dig, type KeyPath } from '../syntax/values.ts';
import { findIn, manifestsLike, manifestsOfKind, type Manifest } from './manifests.ts';
import { isKubeadms } from './static-pods.ts';

export interface GivenArgument {
  component: ControlPlaneComponent | 'kubelet';
  name: string;
  value: string;
  cite: () => Citation;
}

const COMPONENTS: Record<string, ControlPlaneComponent | undefined> = {
  apiServer: 'kube-apiserver',
  controllerManager: 'kube-controller-manager',
  scheduler: 'kube-scheduler',
};

/** A gate of a KubeletConfiguration counts as a `--feature-gates` flag of its own. */
export const givenArguments = fact((node: Node): GivenArgument[] => [
  ...manifestsLike(node, /[eE]xtraArgs/).flatMap((manifest) =>
    findIn(manifest.data, (_, key) => key === 'kubeletExtraArgs' || key === 'extraArgs').flatMap((path) => {
      const own = isKubeadms(manifest.data, path) ? COMPONENTS[String(path.at(-2))] : undefined;
      const component = path.at(-1) === 'kubeletExtraArgs' ? 'kubelet' : own;
      return component ? argumentsAt(manifest, path).map((one): GivenArgument => ({ ...one, component })) : [];
    }),
  ),
  ...manifestsOfKind(node, 'KubeletConfiguration').flatMap((manifest) =>
    argumentsAt(manifest, ['featureGates']).map(({ name, value, cite }): GivenArgument => ({
      component: 'kubelet',
      name: 'feature-gates',
      value: `${name}=${value}`,
      cite,
    })),
  ),
]);

/** A map up to kubeadm's v1beta3, and a list of names and values from v1beta4. */
function argumentsAt({ data, cite }: Manifest, path: KeyPath): Omit<GivenArgument, 'component'>[] {
  const given = dig(data, path);
  const entries = Array.isArray(given)
    ? given.map((item, index) => ({ key: index, name: dig(item, ['name']), value: dig(item, ['value']) }))
    : Object.entries(asRecord(given)).map(([name, value]) => ({ key: name, name, value }));
  return entries.map(({ key, name, value }) => ({
    name: String(name),
    value: String(value),
    cite: () => cite([...path, key]),
  }));
}
