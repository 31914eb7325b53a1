/** Secrets that are known by the name in front of them: keys, flags, variables, headers and struct fields. */
import { keyColumn, lineAt } from './lines.ts';
import { isSecretValue, secretName, STEMS, type SecretName } from './names.ts';
import { before, matchAt, skip, type Range, type Secret } from './span.ts';
import { bareAt, ENDS, listAt, QUOTE, quotedAt, yamlValueAt } from './values.ts';
import { variableValue } from './variables.ts';

const MAX_NAME = 120;
const NAME_CHARACTERS = /[\w.-]*/y;
const SEPARATOR = new RegExp(String.raw`(${QUOTE})?\]?([ \t]{0,40})(:=|=>|=|:)([ \t]{0,200})`, 'y');
const QUOTE_BEFORE = new RegExp(`${QUOTE}$`);
const SCHEME = /\[?(?:Bearer|Basic|Token|Negotiate|ApiKey) +/iy;
/** Between a flag and its value: blanks, a continued line, or the gap between two items of a list. */
const FLAG_GAP = new RegExp(
  String.raw`(?:${QUOTE})?,\s{0,200}|["']?[ \t]{1,8}\\\r?\n[ \t]*|[ \t\0]{1,8}|(?:${QUOTE}) (?=${QUOTE})`,
  'y',
);
/** What follows a flag where a message speaks about it. */
const NO_ARGUMENT =
  /-|(?:has|have|is|are|was|must|may|can|cannot|will|should|requires?|flag|option|argument|and|or|to|not|in|for|with|when|if|instead|strings?|stringArray|int|duration)\b(?![\w-])/y;
/** How the next part of a Go error begins. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z']{1,15}(?:-[a-z]{1,12})?|[A-Z]{2,5}|x509|[1-5]\d\d|[[(][a-z]{1,15})[.,:]?$/;

/** A struct, a map or a table, whose own fields are judged by their own names. */
const NESTED = /(?:&[\w.]{1,60}|\w{1,30}\.\w{1,40})?\{|map\[|\[\]|\(\*/y;
const MENTIONED = /^(?:pass(?:word|phrase)|token)$/i;

const NAMES = new Map<string, [SecretName | undefined, SecretName | undefined]>();

export function namedSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (let at = 0, stem; (stem = matchAt(STEMS, text, at));) {
    const start = nameStart(text, stem.index);
    const end = skip(NAME_CHARACTERS, text, stem.index);
    at = end;
    if (end - start > MAX_NAME) continue;
    const name = text.slice(start, end);
    const [asKey, asVariable] = meaningsOf(name);
    const variable = asVariable && variableValue(text, start, end);
    const meaning = variable ? asVariable : asKey;
    if (!meaning) continue;
    const ranges = variable ?? valueOf(text, start, end, meaning);
    const hidden = ranges.some((range) => isSecretValue(text.slice(range.start, range.end), meaning));
    if (hidden) secrets.push({ kind: meaning.kind, ranges });
    // A value that stays is searched too, unless that could take more than linear time.
    const last = ranges.at(-1)?.end ?? 0;
    if (hidden || last - end > 4096) at = Math.max(end, last);
  }
  return secrets;
}

function nameStart(text: string, stem: number): number {
  let start = stem;
  while (start > 0 && stem - start <= MAX_NAME && isNameCharacter(text.charCodeAt(start - 1))) start--;
  return start < stem && text[start - 1] === '\\' ? start + 1 : start;
}

function isNameCharacter(code: number): boolean {
  const letter = code | 0x20;
  return (letter >= 97 && letter <= 122) || (code >= 48 && code <= 57) || code === 45 || code === 46 || code === 95;
}

/** A log repeats a few names millions of times. */
function meaningsOf(name: string): [asKey?: SecretName, asVariable?: SecretName] {
  let meanings = NAMES.get(name);
  if (!meanings) {
    if (NAMES.size > 4096) NAMES.clear();
    // A copy, because a slice would keep its whole text alive.
    NAMES.set(Buffer.from(name).toString(), (meanings = [secretName(name), secretName(name, true)]));
  }
  return meanings;
}

function valueOf(text: string, start: number, end: number, meaning: SecretName): Range[] {
  const name = text.slice(start, end);
  const separator = matchAt(SEPARATOR, text, end);
  if (!separator) return /^--?[a-z]/i.test(name) ? flagArgument(text, start, end) : mentioned(text, name, end);
  const [all, closing, left, sign, right] = separator;
  const at = end + all.length;
  const opening = QUOTE_BEFORE.exec(before(text, start, 16))?.[0];
  const column = keyColumn(text, start);
  const colon = sign === ':';
  const lineEnds = /^[\r\n]?$/.test(text[at] ?? '');

  // `volume "x-token" : failed`, `NAME= next`, and `"NAME="`, whose quote opens nothing.
  if (closing && left && column === undefined && !quotedAt(text, at, false)) return [];
  if (!colon && !left && right && column === undefined) return [];
  if (opening && !closing && text.startsWith(opening, at)) return [];

  const list = listAt(text, at);
  if (list) return list;
  if (closing && matchAt(/-?\d+(?=\s*[,}]|[ \t]*\r?\n)/y, text, at))
    return [{ start: at, end: skip(/-?\d+/y, text, at), quote: closing }];
  if (colon && column !== undefined && (right || lineEnds) && !name.startsWith('-')) {
    if (!opening || closing) return yamlValueAt(text, at, column);
  }
  const prose = colon && !closing && right !== '';
  const quoted = quotedAt(text, at, column !== undefined);
  if (quoted) return prose && /^[\s,}]/.test(text[quoted.ranges[0]?.start ?? at] ?? '') ? [] : quoted.ranges;
  const afterScheme = skip(SCHEME, text, at);
  if (afterScheme > at && /auth/i.test(name)) return [bareAt(text, afterScheme, ENDS.flow)];
  if (matchAt(colon || left ? NESTED : /\{\\*"/y, text, at)) return [];
  if (prose) return proseValue(text, start, at, meaning);
  if (colon) {
    // An image and its tag, or a host and its port.
    if (text[start - 1] === '/' || (text[start - 1] === ':' && !closing)) return [];
    return [bareAt(text, at, /^[A-Z][a-z]/.test(name) && !closing ? ENDS.field : ENDS.flow)];
  }
  if (column !== undefined && !opening) {
    const range = bareAt(text, at, ENDS.line);
    if (left && /^\d+$/.test(text.slice(range.start, range.end))) range.quote = '"';
    // A line of a log may open with `key=value` too.
    if (left || /^[-A-Z]/.test(name) || !text.slice(range.start, range.end).includes('=')) return [range];
  }
  if (opening && /^(?:--|[A-Z\d_]+$)/.test(name)) return [bareAt(text, at, ENDS.string)];
  return [bareAt(text, at, /[?&,]/.test(text[start - 1] ?? '') && !name.startsWith('-') ? ENDS.option : ENDS.word)];
}

/** `name: word` in the middle of a line is a setting, or it is a sentence: `failed to fetch token: dial tcp`. */
function proseValue(text: string, start: number, at: number, meaning: SecretName): Range[] {
  const lead = before(text, start, 20);
  const sentence = /[a-z] $|\/$/i.test(lead) && !lead.endsWith('\\n ');
  if (sentence && meaning.weak && !secretName(`${/(\w*) $/.exec(lead)?.[1]}_key`)?.kind.endsWith('key')) return [];
  if (sentence && meaning.weak && /(?:kernel|signing|public) $/.test(lead)) return [];
  const range = bareAt(text, at, /\\n *(?:- )?$/.test(lead) ? ESCAPED_LINE : ENDS.flow);
  const word = text.slice(range.start, range.end);
  if (/^[A-Z]\w*:/.test(word)) return [];
  const goesOn = word.endsWith(':') || matchAt(/ (?![\w-]{1,40}[:=])\S/y, text, range.end) !== null;
  const plain = PLAIN_WORD.test(word) || (sentence && /^[A-Za-z.]{1,40}:$/.test(word));
  return plain && (goesOn || (sentence && meaning.kind !== 'password')) ? [] : [range];
}

const ESCAPED_LINE = /[\r\n]|\\{1,16}[nr]|\\{0,15}"/g;

function flagArgument(text: string, start: number, end: number): Range[] {
  if (matchAt(/["']?[ \t]*\r?\n/y, text, end)) {
    const next = lineAt(text, text.indexOf('\n', end) + 1);
    const isItem = keyColumn(text, start) !== undefined && /^- +(?!["']?-)/.test(next.text);
    return isItem ? yamlValueAt(text, skip(/- +/y, text, next.content), next.indent) : [];
  }
  const at = skip(FLAG_GAP, text, end);
  if (at === end) return [];
  const quoted = quotedAt(text, at, false);
  if (matchAt(NO_ARGUMENT, text, quoted?.ranges[0]?.start ?? at)) return [];
  return quoted?.ranges ?? [bareAt(text, at, text[end] === ',' ? ENDS.flow : ENDS.word)];
}

/** `<password>x</password>`, or a message's `password "x"` and `token x`. A token's public id is short. */
function mentioned(text: string, name: string, end: number): Range[] {
  if (text[end] === '>' && matchAt(/>[^<\n]{1,4096}<\//y, text, end)) return [bareAt(text, end + 1, /</g)];
  if (text[end] !== ' ' || !MENTIONED.test(name)) return [];
  const quoted = quotedAt(text, end + 1, false);
  if (quoted && /^p/i.test(name)) return quoted.ranges;
  const start = quoted?.ranges[0]?.start ?? end + 1;
  const word = matchAt(/[\w+/=-]{16,}(?![\w+/=-]|[.:]\w)/y, text, start)?.[0] ?? '';
  return /\d/.test(word) ? [{ start, end: start + word.length }] : [];
}
