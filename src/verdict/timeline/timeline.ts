/** All the evidence on one axis, so that the verdict can be asked about any moment of it. */
import { emptySnapshot, joinSnapshots, type Snapshot } from '../../bundle/snapshot.ts';
import type { Stamp } from '../../logs/entry.ts';
import type { ScannedLog } from '../../logs/scan.ts';
import { nodeOf, type Node } from '../../node/node.ts';
import { layAxis, type Axis } from './axis.ts';
import { inYear, setCalendar, yearUpTo, type Calendar, type Given } from './calendar.ts';
import { snapshotThen } from './files-then.ts';
import { Past, type Tracks } from './past.ts';
import type { Passage, Recorder } from './recorder.ts';
import type { Point } from './series.ts';

/** A signal of no cause, for the last line of a log. */
const EDGE = { anchors: [] };
/** A collection takes a while, and a log may end a little after the time that its bundle states. */
const CAPTURE_MILLISECONDS = 60_000;

export interface RecordedLog {
  recorder: Recorder;
  scanned: ScannedLog;
}

export interface Evidence {
  logs: RecordedLog[];
  /** One for each input. */
  snapshots: Snapshot[];
  /** From package managers' logs among the inputs. */
  packageLines: string[];
}

/** The node's files and command output at one moment. */
export interface Capture {
  at: number;
  snapshot: Snapshot;
}

export class Timeline {
  readonly calendar: Calendar;
  readonly axis: Axis;
  readonly passages: Passage[];
  readonly tracks: Tracks = new Map();
  /** Oldest first. */
  readonly captures: Capture[] = [];
  readonly notes: string[];
  /** Infinite, and the wrong way round, if nothing has a time. */
  readonly start: number;
  readonly end: number;
  readonly packageLines: string[];
  private readonly logs: RecordedLog[];
  private readonly statesEnd: boolean;

  constructor({ logs, snapshots, packageLines }: Evidence, given: Given) {
    this.logs = logs;
    this.packageLines = packageLines;
    for (const log of logs) markEnd(log);
    const passages = logs.map(({ recorder }) => recorder.passages);
    const whole = joinSnapshots(snapshots);
    const written = [...whole.files.values()].reduce((most, { modified = 0 }) => Math.max(most, modified), 0);
    this.calendar = setCalendar(passages, whole.capturedAt ?? (written || undefined), given);
    this.axis = layAxis(passages);
    this.passages = passages.flat();

    const stated = snapshots.flatMap(({ capturedAt }) => (capturedAt === undefined ? [] : this.axis.atOf(capturedAt)));
    this.start = Math.min(...this.passages.map(({ first }) => first.at), ...stated);
    this.end = Math.max(...this.passages.map(({ last }) => last.at), ...stated);
    this.statesEnd = stated.length > 0;
    this.placeCaptures(snapshots);
    this.layTracks();
    this.notes = [...this.calendar.notes, ...this.limits(), ...new Set(whole.gaps)];
  }

  /** The node as the evidence shows it at that moment. */
  nodeAt(at: number): Node {
    const history = new Past(this.tracks, at, (moment) => this.stampOf(moment));
    if (at < this.end || this.statesEnd) history.now = this.stampOf(at);
    for (const { first, last } of this.passages.toReversed())
      if (first.at <= at) history.logs.push({ source: first.hit.source, end: this.stampOf(Math.min(at, last.at)) });
    const next = this.captures.find((capture) => capture.at >= at);
    const unchanged = (modified: number): boolean => this.axis.atOf(modified) <= at;
    return nodeOf(
      next?.at === at ? next.snapshot : snapshotThen(next?.snapshot ?? emptySnapshot(), unchanged),
      history,
    );
  }

  /** The place on the axis of a stamp from outside the logs. */
  place({ clock, milliseconds }: Stamp, year?: number): number {
    if (clock !== 'local') return this.axis.atOf(milliseconds);
    const known = this.calendar.knows === 'year' ? year : undefined;
    const time = inYear(milliseconds, known ?? yearUpTo(milliseconds, this.axis.timeOf(this.end)));
    return this.axis.atOf(time - this.calendar.zone * 60_000);
  }

  /** Only a real date may be held against a certificate's. */
  private stampOf(at: number): Stamp {
    return { clock: this.calendar.knows === 'year' ? 'utc' : 'uptime', milliseconds: this.axis.timeOf(at) };
  }

  private placeCaptures(snapshots: Snapshot[]): void {
    const byMoment = new Map<number, Snapshot[]>();
    for (const snapshot of snapshots) {
      if (!snapshot.files.size && !snapshot.commands.size && !snapshot.documents.length) continue;
      const stated = snapshot.capturedAt === undefined ? this.end : this.axis.atOf(snapshot.capturedAt);
      const alone = !snapshots.some(({ capturedAt = 0 }) => capturedAt && this.axis.atOf(capturedAt) > stated);
      const at = alone && this.end - stated < CAPTURE_MILLISECONDS ? this.end : stated;
      byMoment.set(at, [...(byMoment.get(at) ?? []), snapshot]);
    }
    for (const [at, group] of byMoment) this.captures.push({ at, snapshot: joinSnapshots(group) });
    this.captures.sort((a, b) => a.at - b.at);
  }

  private layTracks(): void {
    for (const passage of this.passages) {
      for (const { hit, at } of passage.points()) hit.stamp = this.stampOf(at);
      for (const [signal, subjects] of passage.series) {
        const tracks = [...subjects.values()].map(({ cells }) => cells);
        this.tracks.set(signal, [...(this.tracks.get(signal) ?? []), ...tracks]);
      }
      for (const { first, last } of passage.cells()) {
        for (const { hit } of [first, last])
          if (hit.before) Object.assign(hit.before, { stamp: hit.stamp, source: hit.source });
      }
    }
    for (const hit of this.logs.flatMap(({ recorder }) => [...recorder.undated.values()])) {
      const point: Point = { hit, at: this.end };
      const cells = [{ first: point, last: point, count: 1, turn: 0 }];
      this.tracks.set(hit.signal, [...(this.tracks.get(hit.signal) ?? []), cells]);
    }
  }

  private limits(): string[] {
    const undated = this.logs.filter(({ recorder }) => recorder.undated.size).map(({ scanned }) => scanned.source.name);
    const stepped =
      'The clock was set back. Times are as it showed them; the order and the durations allow for the step.';
    return [
      ...(this.axis.eras.length > 1 ? [stepped] : []),
      ...undated.map((name) => `${name} has no times, so its lines count only at the end.`),
      ...this.logs.flatMap(({ scanned: { source, cut } }) => (cut ? `${source.name}: long lines are cut.` : [])),
    ];
  }
}

/** The log goes on after its last hit, and that silence is evidence. */
function markEnd({ recorder, scanned: { source, end } }: RecordedLog): void {
  recorder.finish(source.reversed);
  const line = source.reversed ? 0 : Number.MAX_SAFE_INTEGER;
  if (end) recorder.extend({ signal: EDGE, source, line, stamp: end, text: '', message: '', values: {}, fatal: false });
}
