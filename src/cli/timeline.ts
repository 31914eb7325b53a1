/** From the command line's inputs and times to a timeline and moments of it. */
import { InvalidArgumentError, type Command } from 'commander';
import type { LogReader, Snapshot } from '../bundle/snapshot.ts';
import { InputError } from '../errors.ts';
import { Scanner } from '../logs/scan.ts';
import { tidyBlocks } from '../logs/tidy.ts';
import { isPackageLog, packageChangeOf } from '../node/maintenance.ts';
import type { Given } from '../verdict/timeline/calendar.ts';
import { Recorder } from '../verdict/timeline/recorder.ts';
import { TIMELINE_SIGNALS } from '../verdict/timeline/signs.ts';
import { Timeline, type RecordedLog } from '../verdict/timeline/timeline.ts';
import { parseTime, parseZone, type Time } from '../verdict/timeline/time.ts';
import { gather, type HostOptions } from './evidence.ts';

export function withCalendarOptions(command: Command): Command {
  return command
    .option('--year <year>', 'the year in which a log without years ends', (text) => {
      if (!/^(?:19[7-9]|2\d\d)\d$/.test(text)) throw new InvalidArgumentError('Give a year such as 2026.');
      return Number(text);
    })
    .option('--zone <offset>', 'the zone of stamps without one, and of the times shown: UTC, +02:00', (text) => {
      const minutes = parseZone(text);
      if (minutes === undefined || Math.abs(minutes) > 14 * 60)
        throw new InvalidArgumentError('Give UTC, or an offset such as +02:00.');
      return minutes;
    });
}

export function timeArgument(text: string): Time {
  const time = parseTime(text);
  if (!time) throw new InvalidArgumentError('Give a time such as "2026-03-01 02:30", "Mar 1 02:30:15", 02:30 or 90m.');
  return time;
}

export async function loadTimeline(inputs: string[], options: HostOptions & Given): Promise<Timeline> {
  const scanner = new Scanner(TIMELINE_SIGNALS);
  const logs: RecordedLog[] = [];
  const packageLines: string[] = [];
  const readLog: LogReader = async (log) => {
    if (isPackageLog(log.name)) {
      for await (const { bytes } of tidyBlocks(log.chunks))
        packageLines.push(...bytes.toString().split('\n').filter(packageChangeOf));
      return;
    }
    const recorder = new Recorder();
    logs.push({ recorder, scanned: await scanner.scan(log, (hit) => recorder.record(hit)) });
  };
  // One by one, since each bundle shows the node at another moment.
  const { root, ssh, ...rest } = options;
  const snapshots: Snapshot[] = [];
  if (!inputs.length || root !== undefined || ssh !== undefined)
    snapshots.push(await gather([], { ...options, collecting: { thorough: true } }, readLog));
  for (const input of inputs) snapshots.push(await gather([input], rest, readLog));
  const timeline = new Timeline({ logs, snapshots, packageLines }, options);
  if (!Number.isFinite(timeline.end))
    throw new InputError('no line of the input has a time. Save the log with: journalctl -o short-iso-precise');
  return timeline;
}
