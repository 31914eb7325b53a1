import { InputError } from '../../errors.ts';
import { verdictOf, type Verdict } from '../verdict.ts';
import { placeTime, showTime, type Time } from './time.ts';
import type { Timeline } from './timeline.ts';

/** The verdict as of a moment, which says so. A time past the end of the evidence means its end. */
export function verdictAt(timeline: Timeline, time: Time): Verdict {
  const { axis, calendar, captures, start, end } = timeline;
  const at = Math.min(placeTime(timeline, time, true), end);
  const shown = (moment: number): string => showTime(axis.timeOf(moment), calendar);
  if (at < start) throw new InputError(`--at: the evidence runs from ${shown(start)} to ${shown(end)}`);
  const verdict = verdictOf(timeline.nodeAt(at));
  const later = captures.some((capture) => capture.at > at) && !captures.some((capture) => capture.at === at);
  const files = later ? ' Files are assumed only if unchanged since.' : '';
  const asOf = `As of ${shown(at)}${at === end ? ', where the evidence ends' : ''}.${files}`;
  const missing = new Set([...verdict.missing, ...timeline.notes]);
  return { ...verdict, missing: verdict.status === 'inconclusive' ? [...missing, asOf] : [asOf, ...missing] };
}
