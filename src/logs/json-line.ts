/** Log lines that are JSON objects. */
import { asRecord, asString } from '../syntax/values.ts';
import type { Stamp } from './entry.ts';
import { fieldText, shortPrefix, type Fields } from './journal-fields.ts';
import { isoStamp } from './stamp.ts';

/** Stands on a journal entry whose message is given as bytes, where no anchor can be seen. */
export const BYTES_MESSAGE = '"MESSAGE":[';
export const TEXT_MESSAGE = '"MESSAGE":"';

/** Writing nested values out again takes quadratic time. */
const MAX_BRACKETS = 500;

export function isJournalJson(line: string): boolean {
  return line.includes('"MESSAGE":') && /^(?:\W{0,8}|data: )\{"/.test(line);
}

/** The fields that can be read: all of them, or of a line that was cut, the strings that are left. */
export function fieldsOf(json: string): Fields {
  try {
    return asRecord(JSON.parse(json));
  } catch {
    const fields = json.replaceAll('\\"', '\0').matchAll(/"(\w{1,40})" ?: ?"([^"]*)/g);
    return Object.fromEntries([...fields].map(([, key, value = '']) => [key, value.replaceAll('\0', '"')]));
  }
}

/** A line of `journalctl -o json` or of Docker's json-file driver in its text form; any other line as it is. */
export function withoutJsonEnvelope(line: string): string {
  if (isJournalJson(line)) {
    const fields = fieldsOf(line.slice(line.indexOf('{')));
    return shortPrefix(fields) + (fieldText(fields.MESSAGE) ?? '');
  }
  if (!line.startsWith('{"log":"')) return line;
  const { log, time } = fieldsOf(line);
  return (asString(time) ? `${asString(time)} stderr F ` : '') + (asString(log) ?? '').trimEnd();
}

/** The stamp in a line of etcd, or of logrus in its JSON form. */
export function jsonStamp(line: string): Stamp | undefined {
  const [, text, number] = /"(?:ts|time)":(?:"([^"]{19,40})"|([\d.e+]{10,24}))/.exec(line) ?? [];
  if (text) return isoStamp(text);
  // Kubernetes counts milliseconds, zap by default seconds.
  const milliseconds = Math.floor(Number(number) < 1e11 ? Number(number) * 1000 : Number(number));
  return milliseconds < 1e14 ? { clock: 'utc', milliseconds } : undefined;
}

/** A line of `--logging-format=json` as klog would have written it, so that one pattern serves both. */
export function asKlog(message: string): string {
  const stamp = /^\{"ts":\d/.test(message) && jsonStamp(message);
  if (!stamp || message.split(/[[{]/, MAX_BRACKETS).length === MAX_BRACKETS) return message;
  const { ts: _, caller, msg, v, ...rest } = fieldsOf(message);
  if (typeof msg !== 'string') return message;
  const time = new Date(stamp.milliseconds).toISOString();
  const header = `${v === undefined ? 'E' : 'I'}${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11, -1)}000`;
  // klog's unstructured calls end their text with a newline.
  const words = msg.endsWith('\n') ? msg.trimEnd() : `"${msg}"`;
  const pairs = Object.entries(rest).map(([key, value]) => ` ${key}=${klogValue(value)}`);
  return `${header}       0 ${asString(caller)?.split('/').at(-1) ?? '-'}] ${words}${pairs.join('')}`;
}

function klogValue(value: unknown): string {
  if (typeof value === 'string') return `"${value}"`;
  const { name, namespace, ...other } = asRecord(value);
  if (typeof name === 'string' && !Object.keys(other).length)
    return `"${typeof namespace === 'string' ? `${namespace}/` : ''}${name}"`;
  return JSON.stringify(value);
}
