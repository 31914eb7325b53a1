/** The replay: the JSON contract, and what the text and the Markdown are drawn from. */
import { redactText } from '../../bundle/redact.ts';
import type { Confidence } from '../../diagnosers/diagnoser.ts';
import { citeHit } from '../../logs/cite.ts';
import type { Citation } from '../../syntax/text-file.ts';
import type { Change } from '../../verdict/timeline/changes.ts';
import type { Difference } from '../../verdict/timeline/differences.ts';
import type { Fault, Incident } from '../../verdict/timeline/incident.ts';
import { zoneOf } from '../../verdict/timeline/time.ts';
import type { Status, Verdict } from '../../verdict/verdict.ts';
import { reportOf, type Report } from '../report.ts';

/** Times are ISO 8601 in UTC, by the node's clock. */
export interface ReplayEvent {
  time: string;
  kind: Change['kind'];
  text: string;
  evidence?: Citation;
}

export interface ReplayEpisode {
  id: string;
  title: string;
  start: string;
  /** Null for a fault that is still there. */
  end: string | null;
  /** Up to the end of the evidence, for a fault that is still there. */
  seconds: number;
  confidence: Confidence;
  summary: string;
  symptoms: string[];
  crashes: number;
  lastKnownGood: string | null;
  /** Null where only files show the fault; it may then be older than `start`. */
  firstError: Citation | null;
  suspect: ReplayEvent | null;
  lastChangeBeforeEnd: ReplayEvent | null;
  recovered: string | null;
  secondsToRecovery: number | null;
  evidence: Citation[];
}

export interface Replay {
  schemaVersion: 1;
  /** At the end. */
  status: Status;
  node: Report['node'];
  /** The zone in which the other formats show times. */
  zone: string;
  from: string;
  to: string;
  episodes: ReplayEpisode[];
  events: ReplayEvent[];
  differences: Difference[];
  assumptions: string[];
}

export function replayOf(incident: Incident): Replay {
  const { timeline, window, moments, faults, changes, differences, notes } = incident;
  const iso = (at: number): string => new Date(timeline.axis.timeOf(at)).toISOString();
  const eventOf = ({ at, kind, text, point }: Change): ReplayEvent => ({
    time: iso(at),
    kind,
    text: redactText(text),
    evidence: point && citeHit(point.hit),
  });
  const episodeOf = (fault: Fault): ReplayEpisode => {
    const { finding, moment, start, end, lastGood, firstError, suspect, cure, recovered } = fault;
    const [reported] = reportOf({
      ...moment.verdict,
      findings: [{ ...finding, role: 'symptom', state: 'active' }],
    }).findings;
    return {
      id: finding.cause.id,
      title: finding.cause.title,
      start: iso(start),
      end: end === undefined ? null : iso(end),
      seconds: Math.round(((end ?? timeline.end) - start) / 1000),
      confidence: finding.confidence,
      summary: reported?.summary ?? '',
      symptoms: [...fault.symptoms.keys()],
      crashes: fault.crashes,
      lastKnownGood: lastGood === undefined ? null : iso(lastGood),
      firstError: firstError ? citeHit(firstError.hit) : null,
      suspect: suspect ? eventOf(suspect) : null,
      lastChangeBeforeEnd: cure ? eventOf(cure) : null,
      recovered: recovered === undefined ? null : iso(recovered),
      secondsToRecovery: recovered === undefined ? null : Math.round((recovered - start) / 1000),
      evidence: reported?.evidence ?? [],
    };
  };
  const last = (moments.findLast(({ at }) => at <= window.until) ?? moments[0])?.verdict as Verdict;
  return {
    schemaVersion: 1,
    status: faults.some(({ end = Infinity }) => end > window.until) ? 'broken' : last.status,
    node: reportOf({ ...last, findings: [] }).node,
    zone: zoneOf(timeline.calendar),
    from: iso(window.since),
    to: iso(window.until),
    episodes: faults.map(episodeOf),
    events: changes.map(eventOf),
    differences,
    assumptions: notes.map(redactText),
  };
}
