/** The containers of pods and their templates, in manifests and in the node's static pods. */
import { CONTAINER_LISTS, expand } from '../node/api-references.ts';
import type { Node } from '../node/node.ts';
import { staticPods } from '../node/static-pods.ts';
import type { Citation } from '../syntax/text-file.ts';
import { asString, dig, type KeyPath } from '../syntax/values.ts';
import { manifestsLike, type Manifest } from './manifests.ts';

export interface Container {
  owner: Pick<Manifest, 'data' | 'kind' | 'name' | 'namespace'>;
  data: unknown;
  /** Without its tag or digest. */
  repository: string;
  tag: string;
  cite: (path: KeyPath) => Citation;
}

const POD_SPECS = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];

/** Those of the objects whose text matches. A ReplicaSet is left out: it may be an old revision. */
export function containersLike(node: Node, pattern: RegExp): Container[] {
  const local = staticPods(node).map(({ yaml, name, namespace }) => ({
    data: yaml.data,
    kind: 'static pod',
    name,
    namespace,
    cite: (path: KeyPath): Citation => yaml.cite(path),
  }));
  return [...manifestsLike(node, pattern).filter(({ kind }) => kind !== 'ReplicaSet'), ...local].flatMap((owner) =>
    POD_SPECS.flatMap((spec) => CONTAINER_LISTS.flatMap((list) => expand(owner.data, spec, `${list}.*`))).map(
      (path) => {
        const data = dig(owner.data, path);
        const [, repository = '', tag = ''] =
          /^([^@]*?)(?::([^:/@]*))?(?:@|$)/.exec(asString(dig(data, ['image']))?.slice(0, 500) ?? '') ?? [];
        return { owner, data, repository, tag, cite: (key: KeyPath): Citation => owner.cite([...path, ...key]) };
      },
    ),
  );
}

/** One for each image, since every replica has the same. */
export function distinctImages(containers: Container[]): Container[] {
  return [...new Map(containers.toReversed().map((one) => [`${one.repository}:${one.tag}`, one])).values()].reverse();
}
