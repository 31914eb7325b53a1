/** The fields of a pod that name an API object, after `HasAPIObjectReference` in Kubernetes' pkg/api/pod/util.go. */
import { asArray, asString, dig, type KeyPath } from '../syntax/values.ts';

export interface ApiReference {
  /** As the kubelet's message words it. */
  resource: string;
  /** The field that offends. */
  path: KeyPath;
  /** The list item or key that has to go with it: an `env` entry, a volume, `serviceAccountName`. */
  holder: KeyPath;
  name?: string;
}

/** `*` is every item of a list. `nameKey`, where given, must be set for the field to count. */
type Rule = [resource: string, holder: string, field: string, nameKey?: string];

export const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'];
const SECRET_REF_VOLUMES = ['cephfs', 'cinder', 'flexVolume', 'rbd', 'scaleIO', 'iscsi', 'storageos'];

const RULES: Rule[] = [
  ['serviceaccounts', 'serviceAccountName', '', ''],
  ['serviceaccounts', 'serviceAccount', '', ''],
  ['secrets', 'imagePullSecrets.*', '', 'name'],
  ...CONTAINER_LISTS.flatMap((list): Rule[] => [
    ['secrets', `${list}.*.envFrom.*`, 'secretRef', 'name'],
    ['secrets', `${list}.*.env.*`, 'valueFrom.secretKeyRef', 'name'],
    ['configmaps', `${list}.*.envFrom.*`, 'configMapRef', 'name'],
    ['configmaps', `${list}.*.env.*`, 'valueFrom.configMapKeyRef', 'name'],
  ]),
  ['resourceclaims', 'resourceClaims.*', ''],
  ['secrets', 'volumes.*', 'secret'],
  ['secrets', 'volumes.*', 'azureFile'],
  ...SECRET_REF_VOLUMES.map((type): Rule => ['secrets', 'volumes.*', `${type}.secretRef`, 'name']),
  ['configmaps', 'volumes.*', 'configMap'],
  ['csidrivers', 'volumes.*', 'csi'],
  ['endpoints', 'volumes.*', 'glusterfs'],
  ['persistentvolumeclaims', 'volumes.*', 'persistentVolumeClaim'],
  ['persistentvolumeclaims', 'volumes.*', 'ephemeral'],
  ['secrets', 'volumes.*', 'projected.sources.*.secret'],
  ['configmaps', 'volumes.*', 'projected.sources.*.configMap'],
  ['serviceaccounts', 'volumes.*', 'projected.sources.*.serviceAccountToken'],
  ['clustertrustbundles', 'volumes.*', 'projected.sources.*.clusterTrustBundle'],
  ['podcertificates', 'volumes.*', 'projected.sources.*.podCertificate'],
];

export function apiReferences(pod: unknown): ApiReference[] {
  return RULES.flatMap(([resource, holders, fields, nameKey]) =>
    expand(pod, ['spec'], holders).flatMap((holder) =>
      expand(pod, holder, fields).flatMap((path) => {
        const at = (key: string): string | undefined => asString(dig(pod, key ? [...path, key] : path));
        const name = nameKey === undefined ? (at('name') ?? at('secretName') ?? at('claimName')) : at(nameKey);
        return nameKey !== undefined && !name ? [] : { resource, path, holder, name };
      }),
    ),
  );
}

/** The paths below `from` that fit a dotted pattern and hold something. */
export function expand(pod: unknown, from: KeyPath, pattern: string): KeyPath[] {
  const step = (paths: KeyPath[], key: string): KeyPath[] =>
    paths.flatMap((path) =>
      key === '*' ? asArray(dig(pod, path)).map((_, index) => [...path, index]) : [[...path, key]],
    );
  const paths = pattern.split('.').filter(Boolean).reduce(step, [from]);
  return paths.filter((path) => (dig(pod, path) ?? null) !== null);
}
