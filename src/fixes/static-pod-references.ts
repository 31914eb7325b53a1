/** Rewrites a static pod so that it names no API object. A Secret's value goes to a root-only file, never the manifest. */
import { basename, join } from 'node:path/posix';
import { CONTAINER_LISTS, expand, type ApiReference } from '../node/api-references.ts';
import type { StaticPod } from '../node/static-pods.ts';
import type { Splice } from '../syntax/text-file.ts';
import { asArray, asString, dig, showPath, type KeyPath } from '../syntax/values.ts';
import { appendYaml, removeYaml, setYaml } from '../syntax/yaml-edit.ts';
import { byHand, edit, note, run, type Step } from './fix.ts';
import { blank, sh } from './shell.ts';

const DATA_FOLDER = '/etc/kubernetes/static-pod-data';
const MOUNT_FOLDER = '/run/pod-data';

/**
 * A reference that does nothing for the containers: only the API server turns a service account into a token, and it never
 * sees a static pod before it runs; a volume that nothing mounts is not used.
 */
export function isInert({ yaml }: StaticPod, { holder }: ApiReference): boolean {
  if (String(holder[1]).startsWith('serviceAccount')) return true;
  const uses = CONTAINER_LISTS.flatMap((list) =>
    ['volumeMounts', 'volumeDevices'].flatMap((key) => expand(yaml.data, ['spec'], `${list}.*.${key}.*.name`)),
  );
  return holder[1] === 'volumes' && !uses.some((path) => yaml.get(path) === yaml.get([...holder, 'name']));
}

export function rewriteStaticPod(pod: StaticPod, references: ApiReference[]): Step[] {
  const rewrite = new Rewrite(pod);
  for (const reference of references) rewrite.take(reference);
  return rewrite.finish();
}

class Rewrite {
  private readonly steps: Step[] = [];
  private readonly splices: Splice[] = [];
  private readonly removed: KeyPath[] = [];
  /** The containers that now read their variables from files. */
  private readonly readers = new Map<string, KeyPath>();
  private readonly folder: string;

  constructor(private readonly pod: StaticPod) {
    this.folder = join(DATA_FOLDER, fileName(pod.name ?? basename(pod.path)));
  }

  take(reference: ApiReference): void {
    const { holder, path, resource } = reference;
    const hasData = resource === 'secrets' || resource === 'configmaps';
    if (isInert(this.pod, reference)) this.removed.push(holder);
    else if (holder[1] === 'volumes') this.volume(reference, hasData);
    else if (holder[3] === 'env' || holder[3] === 'envFrom') this.variables(reference);
    else {
      this.removed.push(holder);
      const instead = hasData
        ? "Give the runtime this registry's credentials, or import the image"
        : 'A static pod cannot hold a claim; use a DaemonSet if it needs one';
      this.steps.push(byHand(`${showPath(path)} goes. ${instead}.`));
    }
  }

  finish(): Step[] {
    const { yaml } = this.pod;
    const name = 'pod-data';
    const additions = [...this.readers.values()].flatMap((container) =>
      appendYaml(yaml, [...container, 'volumeMounts'], [{ name, mountPath: MOUNT_FOLDER, readOnly: true }]),
    );
    const volume = { name, hostPath: { path: join(this.folder, 'env'), type: 'Directory' } };
    // With a volume to add, the list must outlive its unused items, so the first of them gives way to the new one.
    const spare = this.readers.size ? this.removed.find((path) => path[1] === 'volumes') : undefined;
    if (this.readers.size)
      additions.push(...(spare ? setYaml(yaml, spare, volume) : appendYaml(yaml, ['spec', 'volumes'], [volume])));
    const removed = this.removed.filter((path) => String(path) !== String(spare));
    return [...this.steps, edit(yaml.file, [...this.splices, ...removeYaml(yaml, removed), ...additions])];
  }

  private volume({ holder, path, resource, name }: ApiReference, hasData: boolean): void {
    const { yaml } = this.pod;
    const volume = asString(yaml.get([...holder, 'name'])) ?? 'volume';
    const folder = join(this.folder, fileName(volume));
    const items = asArray(yaml.get([...path, 'items'])).flatMap((item) => asString(dig(item, ['path'])) ?? []);
    const what =
      resource === 'serviceaccounts'
        ? 'a kubeconfig for the pod'
        : `the ${hasData ? 'keys' : 'data'} of ${resource}/${name ?? volume}`;
    this.provide(folder, `Put ${what} on this host, one file each.`, items);
    this.splices.push(...setYaml(yaml, holder, { name: volume, hostPath: { path: folder, type: 'Directory' } }));
  }

  private variables({ holder, resource, name }: ApiReference): void {
    const { yaml } = this.pod;
    const variable = holder[3] === 'env' ? asString(yaml.get([...holder, 'name'])) : undefined;
    if (variable && resource === 'configmaps') {
      this.steps.push(note(`VALUE is what configmaps/${name} holds for ${variable}.`));
      this.splices.push(
        ...setYaml(yaml, holder, { name: variable, value: '<VALUE>' }).map((splice) => ({
          ...splice,
          text: splice.text.replace(/"?<VALUE>"?/, '"<VALUE>"'),
        })),
      );
      return;
    }
    const container = holder.slice(0, 3);
    this.readers.set(String(container), container);
    this.removed.push(holder);
    const text = `The program must read ${variable ?? 'its variables'} (${resource}/${name}) from ${join(MOUNT_FOLDER, fileName(variable ?? ''))}, not the environment.`;
    this.provide(join(this.folder, 'env'), text, variable ? [variable] : []);
  }

  private provide(folder: string, text: string, files: string[]): void {
    const copies = files.map((file) => sh`install -Dm600 ${blank('FILE')} ${join(folder, join('/', file))}`);
    this.steps.push(
      byHand(text),
      ...(copies.length ? copies : [sh`install -Dm600 -t ${folder} ${blank('FILES')}`]).map((command) => run(command)),
    );
  }
}

function fileName(name: string): string {
  return name.replace(/[^\w.-]|^\./g, '_');
}
