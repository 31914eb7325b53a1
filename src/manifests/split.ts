/** Cuts a file into the texts of its objects without parsing them, since most of a large dump never matters. */

export interface Part {
  text: string;
  /** The line of the file on which the text begins. */
  line: number;
  /** What the list around it says of its items, as in the API's own `IngressList`. */
  listed?: { apiVersion?: string; kind?: string };
}

/** A smaller list is parsed whole, so that its anchors and its template syntax stay together. */
const LARGE = 128 * 1024;

export function isJson(text: string): boolean {
  return /^\s*(?:\{\s*["}]|\[\s*\{\s*")/.test(text);
}

export function splitObjects(text: string): Part[] {
  if (isJson(text)) return text.length > LARGE ? (jsonItems(text) ?? [{ text, line: 1 }]) : [{ text, line: 1 }];
  const cuts = Array.from(text.matchAll(/^(?:---|\.\.\.)(?=\s|$)/gm), ({ index }) => index);
  const spans = [0, ...cuts.map((cut) => cut + 3)].map((start, nth): Span => [start, cuts[nth] ?? text.length]);
  return partsAt(text, spans, 1).flatMap((part) => (part.text.length > LARGE ? yamlItems(part) : part));
}

type Span = [start: number, end: number];

function partsAt(text: string, spans: Span[], firstLine: number): Part[] {
  let line = firstLine;
  let newline = text.indexOf('\n');
  return spans.map(([start, end]) => {
    for (; newline >= 0 && newline < start; newline = text.indexOf('\n', newline + 1)) line++;
    return { text: text.slice(start, end), line };
  });
}

function yamlItems(list: Part): Part[] {
  const { text } = list;
  const first = /^items:[ \t]*\r?\n( *)- /m.exec(text);
  if (!first) return [list];
  const [, indent = ''] = first;
  const body = text.indexOf('\n', first.index) + 1;
  const after = text.slice(body).search(/^[a-z]/m);
  const end = after < 0 ? text.length : body + after;
  const starts = Array.from(
    text.slice(body, end).matchAll(new RegExp(`^${indent}- `, 'gm')),
    ({ index }) => body + index,
  );
  const spans = starts.map((start, nth): Span => [start, starts[nth + 1] ?? end]);
  const around = text.slice(0, body) + text.slice(end);
  const listed = listedBy(/^apiVersion: (\S+)/m.exec(around)?.[1], /^kind: (\w+)/m.exec(around)?.[1]);
  return partsAt(text, spans, list.line).map((part) => ({ ...part, listed }));
}

/** The objects in the top-level arrays; undefined unless the text is one whole list. */
function jsonItems(text: string): Part[] | undefined {
  const spans: Span[] = [];
  const open: string[] = [];
  const depth = text.trimStart().startsWith('[') ? 1 : 2;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') {
      if (open.push(character) === depth + 1) start = at;
    } else if (character === '}' || character === ']') {
      if (open.pop() === '{' && open.length === depth && open.at(-1) === '[') spans.push([start, at + 1]);
    }
  }
  const around = text.slice(0, spans[0]?.[0]) + text.slice(spans.at(-1)?.[1]);
  if (open.length || !spans.length || (depth === 2 && !around.includes('"items"'))) return undefined;
  const listed = listedBy(/"apiVersion": ?"([^"]+)/.exec(around)?.[1], /"kind": ?"(\w+)/.exec(around)?.[1]);
  return partsAt(text, spans, 1).map((part) => ({ ...part, listed }));
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === '\\') before--;
    if ((at - before) % 2) return at;
  }
  return text.length;
}

export function listedBy(apiVersion: string | undefined, listKind: string | undefined): Part['listed'] {
  const kind = listKind?.replace(/List$/, '');
  return kind ? { apiVersion, kind } : undefined;
}
