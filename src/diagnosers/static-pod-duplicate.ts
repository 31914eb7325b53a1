import { basename } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { byHand, run, setAside } from '../fixes/fix.ts';
import { sh } from '../fixes/shell.ts';
import { controlPlaneRefusals } from '../node/control-plane-refusals.ts';
import { duplicatePods, isManifestName, type DuplicatePod } from '../node/static-pod-copies.ts';
import { servesApi, staticPodPath } from '../node/static-pods.ts';
import { controlPlaneFlagInvalid } from './control-plane-flag-invalid.ts';
import { ACQUITTED, defineCause } from './diagnoser.ts';
import { crashLoop, speakerOf } from './shared/control-plane-logs.ts';
import { STAGE } from './stage.ts';

export const staticPodDuplicate = defineCause<DuplicatePod[]>({
  id: 'static-pod-duplicate',
  title: 'Two files in the manifests folder define one pod',
  stage: STAGE.staticPods,
  signals: [{ anchors: ['due to duplicate pod name'], from: ['kubelet'], quietSeconds: 90 }],
  explains: [],

  check(node) {
    const details = duplicatePods(node);
    if (!details.length) return node.snapshot.complete ? ACQUITTED : undefined;
    const pods = details.flatMap(({ original, copies }) => [...copies, original]);
    return { found: true, details, evidence: pods.map(({ yaml }) => yaml.cite(['metadata', 'name'])) };
  },

  assess({ node, details = [], streaks }) {
    const list = sh`grep -r '^  name:' ${staticPodPath(node) ?? '/etc/kubernetes/manifests'}`;
    const differing = details.filter(({ original, copies }) =>
      copies.some(({ yaml }) => !isDeepStrictEqual(yaml.data, original.yaml.data)),
    );
    const [first] = [...differing, ...details];
    if (!first) {
      const steps = [run(list), byHand('Keep one file for each name, and move the others out of the folder.')];
      return {
        summary: 'Two manifests define the same static pod, and the kubelet runs only one of them.',
        fixes: [{ title: 'Move the copy out of the manifests folder', risk: 'manual', steps, verify: [list] }],
      };
    }
    const copies = details.flatMap((pod) => pod.copies.map(({ path }) => path));
    const plain = details.every(({ original }) => isManifestName(original.path)) && !copies.some(isManifestName);
    const crashing = node.history.streaks(crashLoop).map(({ last }) => last.values.subject);
    const refused = controlPlaneFlagInvalid.signals.flatMap((signal) =>
      node.history.streaks(signal).map(({ last }) => speakerOf(node, last)),
    );
    const suffers =
      streaks.length > 0 ||
      differing.some(({ original }) => crashing.includes(original.name) || refused.includes(original.name));
    const names = [first.original, ...first.copies].map(({ path }) => basename(path)).join(' and ');
    return {
      summary: `${names} define the same pod, ${differing.length ? 'and differ. The kubelet runs only one, mostly the last by name' : 'so a later change to one may have no effect'}.`,
      fixes: [
        {
          title: 'Move the copy out of the manifests folder; the pod restarts',
          risk: 'disruptive',
          steps: [
            ...(plain ? [] : [byHand(`Only if ${basename(first.original.path)} is the one to keep:`)]),
            ...copies.map(setAside),
          ],
          verify: copies.map((path) => sh`test ! -e ${path}`),
        },
      ],
      advisory: !differing.length,
      confidence: suffers || !differing.length ? 'high' : 'low',
      explains: [
        'control-plane-crashing',
        'control-plane-file-missing',
        ...(controlPlaneRefusals(node).length ? [] : ['control-plane-flag-invalid']),
        ...(differing.some(({ original }) => servesApi(original.path)) ? ['apiserver-unreachable'] : []),
      ],
      settle: sh`diff ${[first.original, ...first.copies.slice(0, 1)].map(({ path }) => path)}`,
    };
  },

  manual: {
    what: `The kubelet loads every file in the manifests folder whose name does not start with a dot, whatever its extension.
      Of two that define the same pod it runs one, and mostly logs nothing. So kube-apiserver.yaml.bak can take the place of
      kube-apiserver.yaml: edits have no effect, and an upgrade waits for a pod that never changes.`,
    fix: `Move the copy out of the folder. The pod then restarts from the file that is left, so compare the two first.`,
    avoid: `Renaming it within the folder does not help, unless the new name starts with a dot.`,
  },
});
