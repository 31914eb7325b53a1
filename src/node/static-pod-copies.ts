import { basename } from 'node:path/posix';
import { fact } from './node.ts';
import { staticPods, type StaticPod } from './static-pods.ts';

/** Files that define the same pod. */
export interface DuplicatePod {
  /** The one whose file name looks least like a backup's. */
  original: StaticPod;
  copies: StaticPod[];
}

/** Whether the file is named as a manifest is, unlike a backup, a note or an editor's temporary file. */
export function isManifestName(path: string): boolean {
  const name = basename(path);
  return (
    /^[^.].*\.(?:ya?ml|json|manifest)$/.test(name) && !/[-_. ](?:bak|backup|bkp?|old|orig|copy|save)\b/i.test(name)
  );
}

export const duplicatePods = fact((node): DuplicatePod[] => {
  const groups = new Map<string, StaticPod[]>();
  for (const pod of staticPods(node)) {
    const id = `${pod.namespace}/${pod.name}`;
    if (pod.name) groups.set(id, [...(groups.get(id) ?? []), pod]);
  }
  return [...groups.values()].flatMap((pods) => {
    const [original, ...copies] = pods.toSorted(
      (a, b) => Number(isManifestName(b.path)) - Number(isManifestName(a.path)) || a.path.length - b.path.length,
    );
    return original && copies.length ? { original, copies } : [];
  });
});
