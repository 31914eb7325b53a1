/** Where a value ends, in each of the syntaxes that a node's files and logs use. */
import { contentOf, lineAt, linesFrom } from './lines.ts';
import { matchAt, seek, skip, type Range } from './span.ts';

/** A quote, as it looks inside up to four levels of escaped strings. */
export const QUOTE = String.raw`\\{0,15}["']`;

const OPENING = new RegExp(`"""|'''|${QUOTE}`, 'y');
const MAX_QUOTED_LINES = 200;

export interface Quoted {
  ranges: Range[];
  /** After the closing quote. */
  end: number;
}

/** The string that opens here. In a file it may go on over several lines; one that never closes ends with its line. */
export function quotedAt(text: string, at: number, multiline: boolean): Quoted | undefined {
  const quote = matchAt(OPENING, text, at)?.[0];
  if (!quote) return undefined;
  const start = at + quote.length;
  const { end, closed } = closingQuote(text, start, quote, multiline ? MAX_QUOTED_LINES : 0);
  return { ranges: splitLines(text, start, end), end: closed ? end + quote.length : end };
}

function closingQuote(text: string, start: number, quote: string, lines: number): { end: number; closed: boolean } {
  const mark = quote.at(-1);
  const depth = quote.lastIndexOf('\\') + 1;
  let lineEnd: number | undefined;
  let slashes = 0;
  let at = start;
  for (let left = lines; at < text.length; at++) {
    const character = text[at];
    if (character === '\n') {
      lineEnd ??= at;
      if (left-- === 0) break;
    } else if (character === mark) {
      // Fewer backslashes than it opened with: the string around it ends here.
      if (slashes < depth) return { end: at - slashes, closed: false };
      if (quote === "'" && text[at + 1] === "'") at++;
      else if (quote === "'" || (slashes % (2 * depth + 2) === depth && text.startsWith(quote, at - depth)))
        return { end: at - depth, closed: true };
    }
    slashes = character === '\\' ? slashes + 1 : 0;
  }
  return { end: lineEnd ?? at, closed: false };
}

function splitLines(text: string, start: number, end: number): Range[] {
  const ranges: Range[] = [];
  let at = start;
  for (const line of text.slice(start, end).split('\n')) {
    const from = at === start ? at : at + line.length - line.trimStart().length;
    const to = at + line.length === end && !line.endsWith('\r') ? end : at + line.trimEnd().length;
    if (to > from) ranges.push({ start: from, end: to });
    at += line.length + 1;
  }
  return ranges;
}

/** The end of the line, or of the escaped string that the value stands in. */
const OUTER = String.raw`[\r\n\0]|\\{1,16}[nr]|\\{0,15}["'](?![\w!@#$%^&*+=])`;
const ends = (pattern: string): RegExp => new RegExp(`${OUTER}|${pattern}`, 'g');

/** What ends a value without quotes. */
export const ENDS = {
  word: ends(String.raw`[,;:)\]}]{0,4}(?:[ \t]|$|(?=[\r\n]))|[,;&][\w.-]{1,40}=|[\]}]{1,4},`),
  /** Of a URL's query or a mount's options. */
  option: ends(String.raw`[ \t,&]|\\{1,8}u0026`),
  /** `{name: value, …}` */
  flow: ends(String.raw`[ \t]|[,}\]](?![\w!@#$%^&*+=])`),
  /** Of a Go struct, as `%+v` and protobuf print it. */
  field: ends(String.raw`[ ,][A-Z]\w{1,40}:|,?\}(?!\w)`),
  /** A Go `EnvVar`'s value may hold anything. */
  envVar: /[ ,]ValueFrom:|[\r\n]/g,
  /** `NAME=several words`, where it fills a line or a string. */
  line: /[\r\n\0]|[ \t](?:--?[a-z]|[A-Z_]{1,40}=|#|\\\r?\n|&&|\|)/g,
  string: ends(String.raw`[ \t](?:--?[a-z]|[A-Z_]{1,40}=|\$)`),
  yaml: /,?[ \t]{0,80}(?:[\r\n]|$)|[ \t]#/g,
};

export function bareAt(text: string, start: number, end: RegExp): Range {
  return { start, end: seek(end, text, start) };
}

const PROPERTIES = /(?:[&!]\S{1,80}[ \t]+){0,2}/y;
const BLOCK_HEADER = /[|>][+\d-]{0,2}[ \t]*(?:#.*)?(?=[\r\n]|$)/y;
const NO_VALUE = /(?:#.*)?(?=[\r\n]|$)/y;
const MAPPING = /^(?:- +)*(?:[{[]|(?:"[^"]*"|'[^']*'|[^\s"':][^\s:]*) *:(?:\s|$))/;

/** The scalar, or list of scalars, of a YAML key in this column. Nothing if the value is a mapping. */
export function yamlValueAt(text: string, from: number, column: number): Range[] {
  const at = skip(PROPERTIES, text, from);
  const quoted = quotedAt(text, at, true);
  if (quoted) return quoted.ranges;
  if (/[{[]/.test(text[at] ?? '') || matchAt(/\*[\w-]+(?=\s|$)/y, text, at)) return [];
  const block = matchAt(BLOCK_HEADER, text, at) !== null;
  const below = !block && matchAt(NO_VALUE, text, at) !== null;
  const ranges = block || below ? [] : [bareAt(text, at, ENDS.yaml)];
  for (const line of linesFrom(text, lineAt(text, at).next)) {
    if (!line.text) continue;
    const item = below && line.text.startsWith('- ');
    if (line.indent < column + (item ? 0 : 1)) break;
    if (!block && (MAPPING.test(line.text) || (!below && line.text.startsWith('#')))) break;
    if (block) ranges.push(contentOf(line));
    else if (!line.text.startsWith('#') && line.content >= (ranges.at(-1)?.end ?? 0)) {
      const start = line.content + (item ? 2 : 0);
      ranges.push(...((below && quotedAt(text, start, true)?.ranges) || [bareAt(text, start, ENDS.yaml)]));
    }
  }
  return ranges;
}

const LIST_OPENING = /(?:\[\]string\{|\[)\s{0,200}/y;
const LIST_COMMA = /,\s{0,200}/y;
const BYTES = /(?:\[\](?:byte|uint8)\{|\[)(?=(?:0x[\da-f]{1,2}, |\d{1,3} ){8})/y;

/** The strings of `["a", "b"]`, or the numbers of a Go byte slice. */
export function listAt(text: string, at: number): Range[] | undefined {
  const bytes = skip(BYTES, text, at);
  if (bytes > at) return [{ start: bytes, end: skip(/[\da-fx, ]*/y, text, bytes) }];
  const first = skip(LIST_OPENING, text, at);
  if (first === at) return undefined;
  const ranges: Range[] = [];
  for (let item = quotedAt(text, first, false); item;) {
    ranges.push(...item.ranges);
    const next = skip(LIST_COMMA, text, item.end);
    item = next > item.end ? quotedAt(text, next, false) : undefined;
  }
  return ranges.length ? ranges : undefined;
}
