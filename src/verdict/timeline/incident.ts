/** The story of a timeline: its faults, what was done around them, and what the node was like between. */
import { changesOf, suspectOf, type Change } from './changes.ts';
import { differencesOf, type Difference } from './differences.ts';
import { crashesIn, episodesOf, recoveryOf, type Episode } from './episodes.ts';
import { momentsOf, type Moment, type Window } from './moments.ts';
import type { Timeline } from './timeline.ts';

export interface Fault extends Episode {
  /** The last moment before it at which the verdict was `healthy`. */
  lastGood?: number;
  suspect?: Change;
  /** The change nearest before its end. */
  cure?: Change;
  recovered?: number;
  crashes: number;
}

export interface Incident {
  timeline: Timeline;
  /** What was asked for, within the evidence. */
  window: Window;
  moments: Moment[];
  faults: Fault[];
  changes: Change[];
  /** Between the first and the last capture. */
  differences: Difference[];
  notes: string[];
}

/** Where a line ends a fault by its absence, the cure comes a little after the last error. */
const CURE_LAG = 10_000;

export function incidentOf(timeline: Timeline, { since, until }: Window): Incident {
  const { moments, complete } = momentsOf(timeline, { since, until });
  const changes = changesOf(timeline);
  const episodes = episodesOf(timeline, moments);
  const faults = episodes.map((episode): Fault => {
    const { start, end } = episode;
    const calmSince = Math.max(
      ...episodes.flatMap((other) => (other.end !== undefined && other.end < start ? other.end : [])),
    );
    const isGood = ({ at, verdict }: Moment): boolean =>
      at < start &&
      verdict.status === 'healthy' &&
      !episodes.some((other) => other.start <= at && at < (other.end ?? Infinity));
    const cures = end === undefined ? [] : changes.filter(({ at }) => at > start + 1000 && at <= end + CURE_LAG);
    return {
      ...episode,
      lastGood: moments.findLast(isGood)?.at,
      suspect: suspectOf(changes, start, calmSince + CURE_LAG),
      cure: end === undefined ? undefined : cureOf(cures, end),
      recovered: recoveryOf(timeline, episode),
      crashes: crashesIn(timeline, episode),
    };
  });
  const [before, after] = [timeline.captures[0], timeline.captures.at(-1)];
  const compared = before && after && before !== after;
  const sampled =
    'The logs hold too many turns to judge each, so short faults may be missing. Narrow them with --since and --until.';
  return {
    timeline,
    window: { since: Math.max(since, timeline.start), until: Math.min(until, timeline.end) },
    moments,
    faults: faults.filter(({ start, end = Infinity }) => start <= until && end >= since),
    changes: changes.filter(({ at }) => at >= since && at <= until),
    differences: compared ? differencesOf(timeline.nodeAt(before.at), timeline.nodeAt(after.at)) : [],
    notes: [...(complete ? [] : [sampled]), ...timeline.notes],
  };
}

/** An applied fix stands for the edits and the restart that it makes. */
function cureOf(changes: Change[], end: number): Change | undefined {
  return (
    changes.findLast(({ kind, at }) => kind === 'fix' && at > end - 60_000) ?? suspectOf(changes, end + CURE_LAG, 0)
  );
}
