/** Brings back a kubelet config file that is lost or no longer parses. */
import { rotatedCertificatePath } from '../node/certificates.ts';
import { distribution } from '../node/distribution.ts';
import { kubeletKubeconfig } from '../node/kubeconfig.ts';
import type { Node } from '../node/node.ts';
import { KUBELET_CONFIG_KEYS } from '../releases/kubelet-config-keys.ts';
import { TextFile, type Splice } from '../syntax/text-file.ts';
import { asRecord } from '../syntax/values.ts';
import { setYaml } from '../syntax/yaml-edit.ts';
import { YamlFile } from '../syntax/yaml-file.ts';
import { createWith } from './create-file.ts';
import { byHand, note, run, type Fix } from './fix.ts';
import { startKubeletAfter } from './kubelet-start.ts';
import { blank, sh } from './shell.ts';

const KUBEADM_CONFIG = '/var/lib/kubelet/config.yaml';

/** The first brings the file back; a second is the way when that one cannot work. */
export function restoreKubeletConfig(node: Node, path: string): Fix[] {
  const copy = startKubeletAfter(node, 'Restore it from a backup or a node of the same kind', 'manual', [
    byHand('Or run the tool that set this node up again. If the path is a typo, correct the flag instead.'),
    run(sh`install -Dm644 ${blank('BACKUP')} ${path}`),
  ]);
  if (path !== KUBEADM_CONFIG || !['kubeadm', 'kind'].includes(distribution(node).id)) return [copy];
  // Without its certificate too, the whole folder is more likely an unmounted disk.
  const joined = !!kubeletKubeconfig(node) && node.files.exists(rotatedCertificatePath(node)) !== false;
  const download = startKubeletAfter(
    node,
    "Fetch it from the cluster's kubelet-config ConfigMap",
    joined ? 'safe' : 'manual',
    [
      note(
        `This needs the API server. ${joined ? 'Edits made only on this node are lost.' : 'A node that has not joined yet needs "kubeadm join" or "kubeadm init" instead. Check also that /var/lib/kubelet is mounted.'}`,
      ),
      // kubeadm copies the old file first, and stops if there is none.
      ...createWith(node, path, sh`mkdir -p /var/lib/kubelet && touch ${path}`),
      run(sh`kubeadm upgrade node phase kubelet-config`),
    ],
  );
  return [download, copy];
}

/** The repair of a file that `echo >>` has broken, where there is only one way to read what was meant. */
export function repairAppended(yaml: YamlFile): Splice[] | undefined {
  const splices = yaml.isJson ? foldIntoJson(yaml.file) : splitFusedKey(yaml.file);
  return splices?.length && !parse(yaml.file, yaml.file.spliced(splices)).problem ? splices : undefined;
}

/** `volumeStatsAggPeriod: 0sfailCgroupV1: false` */
function splitFusedKey(file: TextFile): Splice[] {
  return file.lines.flatMap((line, index) => {
    const [before, value = ''] = /^ *(?:- )?[\w.-]+: +(\S+)(?=:(?: |$))/.exec(line) ?? [];
    const [key] = KUBELET_CONFIG_KEYS.filter((name) => value.endsWith(name) && value !== name).sort(
      (a, b) => b.length - a.length,
    );
    const at = file.lineStart(index + 1) + (before?.length ?? 0) - (key?.length ?? 0);
    return key ? { start: at, end: at, text: '\n' } : [];
  });
}

/** YAML lines after the closing brace become members of the object. */
function foldIntoJson(file: TextFile): Splice[] | undefined {
  const tail = [...file.text.matchAll(/\}[ \r\n]{0,8}(?=[A-Za-z]\w{0,60}:(?: |$))/gm)][0];
  if (!tail) return undefined;
  const end = tail.index + 1;
  const [json, added] = [parse(file, file.text.slice(0, end)), parse(file, file.text.slice(end))];
  const settings = Object.entries(asRecord(added.data));
  // A map that is in both would have to be merged or replaced, which is the operator's choice.
  const plain = settings.every(
    ([key, value]) => KUBELET_CONFIG_KEYS.includes(key) && (typeof value !== 'object' || json.get([key]) === undefined),
  );
  if (json.problem || !settings.length || !plain) return undefined;
  return [
    ...settings.flatMap(([key, value]) => setYaml(json, [key], value)),
    { start: end, end: file.text.length, text: '\n' },
  ];
}

function parse({ path }: TextFile, text: string): YamlFile {
  return new YamlFile(new TextFile(path, Buffer.from(text)));
}
