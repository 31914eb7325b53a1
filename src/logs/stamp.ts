import type { Stamp } from './entry.ts';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const YEAR = 366 * 86_400_000;

export function isoStamp(text: string): Stamp | undefined {
  const zoned = /(?:Z|[+-]\d\d:?\d\d)$/.test(text);
  const milliseconds = Date.parse(zoned ? text : `2000${text.slice(4)}Z`);
  return Number.isNaN(milliseconds) ? undefined : { clock: zoned ? 'utc' : 'local', milliseconds };
}

/** `month` is a number or a name; `time` is `HH:MM:SS`, with or without a fraction. */
export function localStamp(month: string, day: string, time: string): Stamp | undefined {
  const index = Number(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  if (index < 0) return undefined;
  const minute = Date.UTC(2000, index, Number(day), Number(time.slice(0, 2)), Number(time.slice(3, 5)));
  return { clock: 'local', milliseconds: minute + Number(time.slice(6)) * 1000 };
}

/** How much later `to` is than `from`; undefined where the two cannot be compared. */
export function secondsBetween(from: Stamp | undefined, to: Stamp | undefined): number | undefined {
  if (!from || from.clock !== to?.clock) return undefined;
  const difference = to.milliseconds - from.milliseconds;
  // Without a year, January after December is a little later, not eleven months earlier.
  return (from.clock === 'local' ? difference - Math.round(difference / YEAR) * YEAR : difference) / 1000;
}
