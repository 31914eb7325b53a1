/** What changed between two captures of one node. */
import { structuredPatch } from 'diff';
import { kubeletVersion } from '../../node/kubelet-version.ts';
import type { Node } from '../../node/node.ts';
import { runtime } from '../../node/runtime.ts';
import { isSettingsPath } from './changes.ts';

export interface Difference {
  /** A path, or the name of a program. */
  subject: string;
  change: 'added' | 'removed' | 'changed';
  /** Each begins with `-` or `+`. */
  lines: string[];
}

/** Past this many changed lines, a file is only called changed. */
const MAX_LINES = 200;
const FACTS: Record<string, (node: Node) => string | undefined> = {
  'kubelet version': (node) => kubeletVersion(node).version,
  'runtime version': (node) => runtime(node).version,
  'kernel version': ({ files }) => files.read('/proc/version')?.text.split(' ')[2],
  'kernel command line': ({ files }) => files.read('/proc/cmdline')?.text.trim(),
};

export function differencesOf(before: Node, after: Node): Difference[] {
  const facts = Object.entries(FACTS).flatMap(([subject, read]): Difference[] => {
    const [from, to] = [read(before), read(after)];
    return from && to && from !== to ? [{ subject, change: 'changed', lines: [`-${from}`, `+${to}`] }] : [];
  });
  const paths = new Set([...before.snapshot.files.keys(), ...after.snapshot.files.keys()]);
  const files = [...paths].filter(isSettingsPath).sort();
  return [...facts, ...files.flatMap((path) => fileDifference(path, before, after) ?? [])];
}

function fileDifference(subject: string, before: Node, after: Node): Difference | undefined {
  const [from, to] = [before.files.read(subject), after.files.read(subject)];
  if (from?.text === to?.text) return undefined;
  if (!from || !to) {
    const gone = (from ? after : before).files.exists(subject) === false;
    return gone ? { subject, change: from ? 'removed' : 'added', lines: [] } : undefined;
  }
  const options = { context: 0, maxEditLength: MAX_LINES };
  const patch = from.text.includes('-----BEGIN ')
    ? undefined
    : structuredPatch('', '', from.text, to.text, '', '', options);
  const lines = patch?.hunks.flatMap((hunk) => hunk.lines).filter((line) => /^[-+]/.test(line)) ?? [];
  return { subject, change: 'changed', lines };
}
