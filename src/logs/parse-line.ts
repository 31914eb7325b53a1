import { asRecord, asString } from '../syntax/values.ts';
import { componentOf, unitComponent } from './component.ts';
import type { Entry, Stamp } from './entry.ts';
import { isoStamp, localStamp } from './stamp.ts';

const TIME = String.raw`\d\d:\d\d:\d\d(?:\.\d+)?`;
type Prefix = [pattern: RegExp, stamp: (...groups: string[]) => Stamp | undefined];

/** What journalctl, syslog, dmesg and the runtimes put in front of a line. */
const PREFIXES: Prefix[] = [
  [new RegExp(String.raw`^(\d{4}-\d\d-\d\dT${TIME}(?:Z|[+-]\d\d:?\d\d)?) (?:std(?:out|err) [FP] )?`), isoStamp],
  [new RegExp(String.raw`^(\S{2,12}) {1,2}(\d\d?) (${TIME}) `), localStamp],
  [
    new RegExp(String.raw`^\S{2,4} (\d{4}-\d\d-\d\d) (${TIME}) (\S{1,6}) `),
    (date, time, zone) => isoStamp(`${date}T${time}${zone === 'UTC' ? 'Z' : ''}`),
  ],
  [/^\[ *(\d+\.\d+)\] /, (seconds) => ({ clock: 'uptime', milliseconds: Number(seconds) * 1000 })],
  [/^(\d{10}\.\d+) /, (seconds) => ({ clock: 'utc', milliseconds: Number(seconds) * 1000 })],
];

/** Stamps that a program writes itself; they stay part of the message. */
const OWN_STAMPS: Prefix[] = [
  [new RegExp(String.raw`^[IWEF](\d\d)(\d\d) (${TIME}) `), localStamp],
  [/^time="([^"]{19,40})"/, isoStamp],
];

const SENDER = /^(\S{1,253}) ([^\s[:]{1,80})(?:\[(\d+)\])?: /;

export function parseLine(line: string): Entry {
  if (line.startsWith('{"') && line.includes('"MESSAGE":')) return parseJournalJson(line);
  for (const [pattern, toStamp] of PREFIXES) {
    const prefix = pattern.exec(line);
    if (!prefix) continue;
    const stamp = toStamp(...prefix.slice(1));
    const rest = line.slice(prefix[0].length);
    const sender = prefix[0].includes(' std') ? null : SENDER.exec(rest);
    const [matched = '', host, program, pid] = sender ?? [];
    if (program && (pid || stamp?.clock !== 'uptime' || program === 'kernel')) {
      return entryOf(stamp, host, program, pid, rest.slice(matched.length));
    }
    return { stamp, component: stamp?.clock === 'uptime' ? 'kernel' : undefined, message: unescape(rest) };
  }
  return parseBare(line);
}

function parseBare(line: string): Entry {
  const message = unescape(line);
  for (const [pattern, toStamp] of OWN_STAMPS) {
    const match = pattern.exec(line);
    if (match) return { stamp: toStamp(...match.slice(1)), message };
  }
  const aboutUnit = /^(?:St(?:arted|opped|opping) |[\w.@-]{1,80}\.service: )/.test(line);
  return aboutUnit ? { program: 'systemd', component: unitComponent(line), message } : { message };
}

function parseJournalJson(line: string): Entry {
  try {
    const fields = asRecord(JSON.parse(line));
    return entryOf(
      { clock: 'utc', milliseconds: Number(fields.__REALTIME_TIMESTAMP) / 1000 },
      asString(fields._HOSTNAME),
      asString(fields.SYSLOG_IDENTIFIER) ?? asString(fields._COMM) ?? 'unknown',
      asString(fields._PID),
      asString(fields.MESSAGE) ?? '',
    );
  } catch {
    return parseBare(line);
  }
}

function entryOf(
  stamp: Stamp | undefined,
  host: string | undefined,
  program: string,
  pid: string | undefined,
  text: string,
): Entry {
  const message = unescape(text);
  return {
    stamp,
    host,
    program,
    pid: pid ? Number(pid) : undefined,
    component: componentOf(program, message),
    message,
  };
}

function unescape(text: string): string {
  return text.includes('\\') ? text.replace(/\\+(")?/g, (run, quote?: string) => quote ?? run) : text;
}
