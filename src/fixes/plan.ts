import type { Node } from '../node/node.ts';
import { staticPodPath } from '../node/static-pods.ts';
import type { Finding } from '../verdict/rank.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { joinFixes, printFix } from './commands.ts';
import type { Place } from './file-commands.ts';
import type { Fix } from './fix.ts';

/** One round of fixes: the first fix of the root cause and of each blocker behind it. */
export interface Plan {
  findings: Finding[];
  /** Those that can be run as they are, joined into one. */
  automatic?: Fix;
  manual: Fix[];
  /** What to do once the node is back. */
  later: Fix[];
}

export function planOf({ node, findings: all }: Verdict): Plan {
  const findings = all.filter(({ role }) => role === 'root-cause' || role === 'next-blocker');
  const first = findings.flatMap(({ assessment }) => assessment.fixes.slice(0, 1));
  const manual = first.filter((fix) => printFix(fix, placeOf(node)).risk === 'manual');
  const automatic = first.filter((fix) => !manual.includes(fix));
  const later = findings.flatMap(({ assessment }) => assessment.fixes.slice(1));
  return { findings, automatic: automatic.length ? joinFixes(automatic) : undefined, manual, later };
}

/** For commands that are typed on the node itself. */
export function placeOf(node: Node): Place {
  const occasion = node.snapshot.capturedAt ?? node.history.logs[0]?.end?.milliseconds ?? 0;
  // By the day, so that the live node and its bundle name the same backups.
  return {
    manifests: staticPodPath(node),
    occasion: String(Math.floor(occasion / 86_400_000)),
    locate: (path) => path,
  };
}
