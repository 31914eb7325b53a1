/** Every value of a Kubernetes Secret, whatever its key. */
import { keyColumn, lineAt, linesFrom } from './lines.ts';
import { matchAt, skip, type Range, type Secret } from './span.ts';
import { bareAt, ENDS, QUOTE, quotedAt, yamlValueAt } from './values.ts';

const KIND = new RegExp(String.raw`kind(?:${QUOTE})?: ?(?:${QUOTE})?Secret(?:List)?\b`, 'g');
const DATA = new RegExp(String.raw`\b(?:data|stringData)(?:${QUOTE})?:[ \t]*`, 'g');
const FLOW_KEY = new RegExp(String.raw`[{,]\s{0,200}(?:${QUOTE})?[\w.-]{1,253}(?:${QUOTE})?: ?`, 'y');
/** How far from its `kind` an object's data is looked for, within one YAML document. */
const REACH = 32 * 1024;

export function secretObjects(text: string): Secret[] {
  const secrets: Secret[] = [];
  let done = 0;
  for (const { index } of text.matchAll(KIND)) {
    const from = Math.max(done, index - REACH);
    const start = from + (from < index ? text.slice(from, index).lastIndexOf('\n---') + 1 : 0);
    const ahead = Math.max(index, start);
    const separator = text.slice(ahead, index + REACH).indexOf('\n---');
    done = separator < 0 ? index + REACH : ahead + separator;
    let read = 0;
    for (const { 0: key, index: offset } of text.slice(start, done).matchAll(DATA)) {
      if (start + offset < read) continue;
      const at = start + offset + key.length;
      const values = text[at] === '{' ? flowValues(text, at) : blockValues(text, at, keyColumn(text, start + offset));
      for (const ranges of values) secrets.push({ kind: 'Secret data', ranges });
      read = values.at(-1)?.at(-1)?.end ?? read;
    }
  }
  return secrets;
}

function flowValues(text: string, start: number): Range[][] {
  const values: Range[][] = [];
  for (let at = start; matchAt(FLOW_KEY, text, at);) {
    at = skip(FLOW_KEY, text, at);
    if (text[at] === '{') break;
    const quoted = quotedAt(text, at, false);
    const ranges = quoted?.ranges ?? [bareAt(text, at, ENDS.flow)];
    values.push(ranges);
    at = quoted?.end ?? ranges[0]?.end ?? at;
  }
  return values;
}

function blockValues(text: string, at: number, column: number | undefined): Range[][] {
  const values: Range[][] = [];
  if (column === undefined) return values;
  for (const line of linesFrom(text, lineAt(text, at).next)) {
    if (!line.text || line.content < (values.at(-1)?.at(-1)?.end ?? 0)) continue;
    if (line.indent <= column) break;
    const value = skip(/["']?[\w.-]+["']?:[ \t]*/y, text, line.content);
    if (value > line.content) values.push(yamlValueAt(text, value, line.indent));
  }
  return values;
}
