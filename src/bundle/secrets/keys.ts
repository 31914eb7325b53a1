/** PEM private keys: in a file, in an escaped string, or spread over a log's lines with either end cut off. */
import { contentOf, lineAt, linesAbove, linesFrom, nearLineStart, type Line } from './lines.ts';
import { before, matchAt, skip, type Range, type Secret } from './span.ts';

const MARKER = /PRIVATE KEY(?: BLOCK)?-----/g;
/** A key on one line has escaped newlines, rsyslog's `#012`, or blanks between its parts. */
const INLINE_BODY = /(?:[\w+/=#:, \t\\]|-(?!----))*/y;
const LONG_RUN = /[A-Za-z\d+/]{40,}={0,2}/g;
const SHORT_RUN = /(?:^(?:# ?)?|\] |(?:log|msg|MESSAGE)"? ?[:=] ?")([A-Za-z\d+/]+={0,2}|=\w{4})(?=$|\\n|")/;
/** Other programs' lines may come between those of a key. */
const MAX_STRANGERS = 30;

export function privateKeys(text: string): Secret[] {
  const secrets: Secret[] = [];
  let open = false;
  for (const { 0: marker, index } of text.matchAll(MARKER)) {
    const head = /-----(BEGIN|END) [A-Z\d ]*$/.exec(before(text, index, 40));
    if (!head) continue;
    const begins = head[1] === 'BEGIN';
    if (begins) secrets.push({ kind: 'private key', ranges: bodyAfter(text, index + marker.length) });
    else if (!open) secrets.push({ kind: 'private key', ranges: bodyBefore(text, index - head[0].length) });
    open = begins;
  }
  return secrets;
}

function bodyAfter(text: string, start: number): Range[] {
  const stop = skip(INLINE_BODY, text, start);
  let end = stop;
  while (end > start && text[end - 1] === '\\') end--;
  const inline = /[\w+/]{16}/.test(text.slice(start, end)) ? [{ start, end }] : [];
  if (text.startsWith('-----', stop)) return inline;
  const rest = matchAt(/[^\n]{0,400}\n/y, text, stop);
  return rest ? [...inline, ...bodyLines(linesFrom(text, stop + rest[0].length))] : inline;
}

function bodyBefore(text: string, end: number): Range[] {
  let start = end;
  while (start > 0 && /[A-Za-z\d+/=\\]/.test(text[start - 1] ?? '')) start--;
  const inline = end - start > 16 ? [{ start, end }] : [];
  const line = nearLineStart(text, start);
  if (line === undefined || text.slice(line, start).includes('-----')) return inline;
  return [...bodyLines(linesAbove(text, lineAt(text, line).start)).reverse(), ...inline];
}

function bodyLines(lines: Iterable<Line>): Range[] {
  const ranges: Range[] = [];
  let strangers = 0;
  for (const line of lines) {
    const marker = line.text.search(/-----(?:BEGIN|END) /);
    const runs = runsOf(marker < 0 ? line : { ...line, text: line.text.slice(0, marker), end: line.content + marker });
    ranges.push(...runs);
    strangers = runs.length ? 0 : strangers + 1;
    if (marker >= 0 || strangers > MAX_STRANGERS) break;
  }
  return ranges;
}

function runsOf(line: Line): Range[] {
  if (/^[A-Za-z\d+/=]+$/.test(line.text)) return [contentOf(line)];
  const range = (at: number, run: string): Range => ({ start: line.content + at, end: line.content + at + run.length });
  const long = [...line.text.matchAll(LONG_RUN)].filter(([run]) => /[A-Z]/.test(run));
  if (long.length) return long.map(({ 0: run, index }) => range(index, run));
  const short = SHORT_RUN.exec(line.text);
  return short?.[1] ? [range(short.index + short[0].length - short[1].length, short[1])] : [];
}
