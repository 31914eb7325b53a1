/** A journal entry given as fields, by any of journalctl's structured modes. */

/** Linux's limit for a host name. */
const MAX_NAME = 64;

export type Fields = Record<string, unknown>;

/** What `journalctl -o short-iso-precise` would put in front of the entry's message. */
export function shortPrefix(fields: Fields): string {
  const date = new Date(Math.floor(Number(fieldText(fields.__REALTIME_TIMESTAMP)) / 1000));
  const name = (key: string): string | undefined => fieldText(fields[key])?.slice(0, MAX_NAME);
  const host = name('_HOSTNAME');
  const program = name('SYSLOG_IDENTIFIER') ?? name('_COMM') ?? 'unknown';
  const pid = name('_PID') ?? name('SYSLOG_PID');
  const sender = `${host ? `${host} ` : ''}${program}[${pid ?? 0}]: `;
  return Number.isNaN(date.getTime()) ? sender : `${date.toISOString()} ${sender}`;
}

/** In JSON, a value that is not printable is an array of its bytes, and a repeated field is an array of its values. */
export function fieldText(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  if (typeof value[0] === 'number') return Buffer.from(value).toString();
  return Array.isArray(value[0]) && Array.isArray(value[0][0]) ? undefined : fieldText(value[0]);
}
