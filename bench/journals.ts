/** Large journals, made by repeating the lab's logs with a running clock, new pids and new container ids. */
import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { SIGNALS } from '../src/diagnosers/index.ts';

export const ANCHORS = [...new Set(SIGNALS.flatMap(({ anchors }) => anchors))];

export type Workload = 'quiet' | 'crash loop' | 'pod churn';
export type Form = 'text' | 'JSON';

const START = Date.parse('2027-01-02T10:00:00Z');
const LINE_MICROSECONDS = 73_313;
const VARIABLE = /(^\S+|(?<=time=")[^"]+|(?<=: [IWEF])\d{4} [\d:.]+|\b[0-9a-f]{64}\b|(?<=\[)1157|   1157)/;

const linesOf = (name: string): string[] =>
  readFileSync(join(import.meta.dirname, 'logs', name), 'utf8')
    .trimEnd()
    .split('\n');
const matches = (line: string): boolean => ANCHORS.some((anchor) => line.includes(anchor));

/** Writes the lab node's boot and then the workload. Returns the share of the lines that hold an anchor. */
export function writeJournal(path: string, workload: Workload, form: Form, size: number): number {
  const boot = linesOf('boot.txt');
  const file = openSync(path, 'w');
  const format = form === 'JSON' ? asJson : String;
  const write = (lines: string[]): number => writeSync(file, `${lines.map(format).join('\n')}\n`);
  const rounds = roundsOf(workload, boot).map((lines) => lines.map((line) => line.split(VARIABLE)));
  let [written, count] = [write(boot), 0];
  for (let round = 0; written < size; round++) {
    written += write((rounds[round % rounds.length] ?? []).map((parts) => renewed(parts, count++, round)));
  }
  closeSync(file);
  const all = rounds.flat().map((parts) => parts.join(''));
  return all.filter(matches).length / all.length;
}

function roundsOf(workload: Workload, boot: string[]): string[][] {
  if (workload === 'pod churn') return [linesOf('pod-churn.txt')];
  const calm = boot.filter((line) => !matches(line) && !line.includes(' kernel: '));
  let next = 0;
  const filler = (count: number): string[] =>
    Array.from({ length: Math.max(0, count) }, () => calm[next++ % calm.length] ?? '');
  if (workload === 'quiet') return [[...filler(999), boot.find((line) => line.includes('returns sandbox id')) ?? '']];
  const run = linesOf('crash-loop.txt');
  // Lines that do not match are added or dropped until a third do.
  const missing = 3 * run.filter(matches).length - run.length;
  const dropped = run.filter((line) => !matches(line)).slice(0, Math.max(0, -missing));
  return Array.from({ length: 100 }, () => [...filler(missing), ...run.filter((line) => !dropped.includes(line))]);
}

/** The odd parts are the variable ones. */
function renewed(parts: string[], count: number, round: number): string {
  const microseconds = count * LINE_MICROSECONDS;
  const time =
    new Date(START + microseconds / 1000).toISOString().slice(0, -1) + String(1000 + (microseconds % 1000)).slice(1);
  const pid = String(1000 + ((round * 37) % 4_000_000));
  const renew = (part: string): string => {
    if (part.length === 64) return createHash('sha256').update(`${round}${part}`).digest('hex');
    if (part.endsWith('1157') && part.length < 8) return part.length > 4 ? pid.padStart(7) : pid;
    if (part.includes('T')) return time + (part.endsWith('Z') ? '417Z' : '+0000');
    return `${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11)}`;
  };
  return parts.map((part, index) => (index % 2 ? renew(part) : part)).join('');
}

const FIELDS = JSON.parse(linesOf('entry.json').join('')) as Record<string, string>;

function asJson(line: string): string {
  const [, time = '', program, pid, MESSAGE] = /^(\S+) \S+ ([^[:]+)(?:\[(\d+)\])?: ?(.*)/.exec(line) ?? [];
  const __REALTIME_TIMESTAMP = `${Date.parse(time)}${time.slice(23, 26)}`;
  return JSON.stringify({ ...FIELDS, __REALTIME_TIMESTAMP, SYSLOG_IDENTIFIER: program, _PID: pid, MESSAGE });
}
