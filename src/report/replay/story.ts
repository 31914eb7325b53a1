/** The replay in words, for the terminal, Markdown and the page alike. */
import { redactText } from '../../bundle/redact.ts';
import type { Change } from '../../verdict/timeline/changes.ts';
import type { Incident } from '../../verdict/timeline/incident.ts';
import { dayAndTime, showDuration } from '../../verdict/timeline/time.ts';
import { replayOf, type Replay, type ReplayEpisode, type ReplayEvent } from './replay.ts';

/** One line of the timeline. */
export interface Row {
  at: number;
  day: string;
  time: string;
  kind: Change['kind'] | 'fault' | 'over';
  text: string;
  /** On a fault's first row. */
  episode?: ReplayEpisode;
  /** It lies in a fault, or shortly before one. */
  near: boolean;
}

const NEAR = 600_000;
/** Changes of one kind that follow as closely as this share a row. */
const TOGETHER = 5000;

export class Story {
  readonly replay: Replay;

  constructor(readonly incident: Incident) {
    this.replay = replayOf(incident);
  }

  get headline(): string {
    const { episodes, status } = this.replay;
    const open = episodes.filter(({ end }) => end === null).length;
    const faults = episodes.length === 1 ? '1 fault' : `${episodes.length || 'No'} faults`;
    return `${faults}${open ? `, ${open} still there` : ''}; ${status} at the end`;
  }

  get span(): string {
    const { from, to, zone } = this.replay;
    return `${this.when(from, '')} to ${this.when(to, from)} ${zone}`;
  }

  /** The day is left out where it is that of `beside`. */
  when(iso: string, beside: string): string {
    const partsOf = (text: string): string[] => dayAndTime(Date.parse(text), this.incident.timeline.calendar);
    const [day, time] = partsOf(iso);
    return beside && partsOf(beside)[0] === day ? `${time}` : `${day} ${time}`;
  }

  /** What a postmortem asks about an episode. */
  facts(episode: ReplayEpisode): [label: string, text: string][] {
    const { start, end, lastKnownGood, firstError, suspect, lastChangeBeforeEnd, recovered, symptoms, crashes } =
      episode;
    const when = (iso: string): string => this.when(iso, start);
    const event = (change: ReplayEvent | null): string | null => change && `${when(change.time)} ${change.text}`;
    const recovery = recovered && `${showDuration(episode.secondsToRecovery ?? 0)}, at ${when(recovered)}`;
    const facts: [string, string | null][] = [
      ['Last known good', lastKnownGood ? when(lastKnownGood) : 'not in the evidence'],
      ['Suspect', event(suspect) ?? 'no change in the evidence'],
      [
        'First error',
        firstError ? `${when(start)} ${firstError.excerpt}` : 'none: only files show it, so it may be older',
      ],
      ['Crash loop', crashes > 1 ? `${crashes} exits` : null],
      ['Symptoms', symptoms.join(', ')],
      ['Ended after', event(lastChangeBeforeEnd)],
      ['Time to recovery', recovery ?? (end ? 'not in the evidence' : 'not recovered')],
    ];
    return facts.flatMap(([label, text]) => (text ? [[label, text]] : []));
  }

  rows(): Row[] {
    const { timeline, faults, changes } = this.incident;
    const row = (at: number, kind: Row['kind'], text: string, episode?: ReplayEpisode): Row => {
      const [day, time] = dayAndTime(timeline.axis.timeOf(at), timeline.calendar);
      const near = faults.some(
        ({ start, end = Infinity, suspect }) => (at >= start - NEAR && at <= end + TOGETHER) || at === suspect?.at,
      );
      return { at, day, time, kind, text, episode, near };
    };
    const groups: Change[][] = [];
    for (const change of changes) {
      const group = groups.at(-1) ?? [];
      const alike = group[0]?.kind === change.kind && /file|package/.test(change.kind);
      if (alike && change.at - (group.at(-1)?.at ?? 0) < TOGETHER) group.push(change);
      else groups.push([change]);
    }
    const changed = groups.flatMap((group) => {
      const shown = group.length > 3 ? group.slice(-1) : group;
      const more = group.length > 3 ? `, and ${group.length - 1} more` : '';
      return shown.map(({ at, kind, text }) => row(at, kind, redactText(text) + more));
    });
    const edges = faults.flatMap(({ start, end }, index) => {
      const episode = this.replay.episodes[index] as ReplayEpisode;
      const began = row(start, 'fault', `${episode.id}: ${episode.title}`, episode);
      return end === undefined
        ? [began]
        : [began, row(end, 'over', `${episode.id}, after ${showDuration(episode.seconds)}`)];
    });
    return [...changed, ...edges].sort((a, b) => a.at - b.at);
  }
}

export function lengthOf({ seconds, end }: ReplayEpisode): string {
  return end ? showDuration(seconds) : `${showDuration(seconds)} and not over`;
}
