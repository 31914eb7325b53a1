/** An environment variable whose name and value are two fields, in either order: YAML, JSON, or a Go struct. */
import { keyColumn, lineAt, linesAbove, linesFrom, nearLineStart, type Line } from './lines.ts';
import { before, matchAt, skip, type Range } from './span.ts';
import { bareAt, ENDS, QUOTE, quotedAt, yamlValueAt } from './values.ts';

const field = (name: string): string => String.raw`(?:${name})(?:${QUOTE})?[ \t]{0,8}[:=]`;
const GAP = String.raw`(?:[\s,]|\\{1,8}n){1,200}`;
const NAME_FIELD = new RegExp(String.raw`(?:\b|(?<=\\n))${field('name|Name|key|Key')}[ \t]{0,8}(?:${QUOTE})?$`);
const VALUE_FIELD = new RegExp(field('value|Value'), 'g');
const VALUE_NEXT = new RegExp(`(?:${QUOTE})?${GAP}(?:${QUOTE})?${field('value|Value')}`, 'y');
const NAME_NEXT = new RegExp(`^${GAP}(?:${QUOTE})?$`);
const VALUE_KEY = /(?:- +)?["']?value["']?[ \t]*:[ \t]*/y;
/** `%v` prints no field names. */
const UNNAMED = / (?=[^\n]{1,500}? (?:nil|<nil>)\})/y;
const SIBLING_LINES = 200;
const LOOK_BACK = 8192;

/** The value of the variable with the name between these positions. Undefined if it is no variable's name. */
export function variableValue(text: string, start: number, end: number): Range[] | undefined {
  if (text[start - 1] === '{' && matchAt(UNNAMED, text, end)) return [bareAt(text, end + 1, / <?nil>?\}/g)];
  const label = NAME_FIELD.exec(before(text, start, 60));
  if (!label) return undefined;
  const key = start - label[0].length;
  const column = keyColumn(text, key);
  if (column !== undefined && !/^\w+["']/.test(label[0])) return siblingValue(text, key, column);
  const next = skip(VALUE_NEXT, text, end);
  return next > end ? inlineValue(text, next).ranges : earlierValue(text, key);
}

function inlineValue(text: string, afterColon: number): { ranges: Range[]; end: number } {
  const go = text.startsWith('Value:', afterColon - 6);
  const at = go ? afterColon : skip(/[ \t]*/y, text, afterColon);
  const envVar = go && text.slice(at, at + LOOK_BACK).includes('ValueFrom:');
  const quoted = quotedAt(text, at, false);
  if (quoted) return quoted;
  const range = bareAt(text, at, envVar ? ENDS.envVar : go ? ENDS.field : FLOW_VALUE);
  const quote = /\\*"(?=\s*:$)/.exec(before(text, afterColon, 24))?.[0];
  return { ranges: [{ ...range, quote }], end: range.end };
}

const FLOW_VALUE = /[\r\n]|\\{1,16}[nr"]|[ \t]{0,8}[,}]|"/g;

function earlierValue(text: string, key: number): Range[] {
  const from = Math.max(0, key - LOOK_BACK);
  const last = [...text.slice(from, key).matchAll(VALUE_FIELD)].at(-1);
  if (!last) return [];
  const { ranges, end } = inlineValue(text, from + last.index + last[0].length);
  return end <= key && NAME_NEXT.test(text.slice(end, key)) ? ranges : [];
}

/** `value:` among the keys of the same YAML list item. */
function siblingValue(text: string, key: number, column: number): Range[] {
  const own = lineAt(text, nearLineStart(text, key) ?? key);
  const opensItem = (line: Line): boolean => line.indent < column;
  const search = (lines: Iterable<Line>, upwards: boolean): Range[] | undefined => {
    let left = SIBLING_LINES;
    for (const line of lines) {
      if (left-- === 0) break;
      if (!line.text || line.text.startsWith('#')) continue;
      if (opensItem(line) && !upwards) break;
      const at = skip(VALUE_KEY, text, line.content);
      // A `value:` that is indented wrongly is still the secret.
      if (at > line.content) return yamlValueAt(text, at, Math.max(column, line.indent));
      if (opensItem(line)) break;
    }
    return undefined;
  };
  const next = lineAt(text, own.next);
  if (/^(?:# *)?value:/.test(next.text))
    return yamlValueAt(text, skip(/[^:]*:[ \t]*/y, text, next.content), Math.max(column, next.indent));
  return (
    search(linesFrom(text, own.next), false) ??
    (opensItem(own) ? undefined : search(linesAbove(text, own.start), true)) ??
    []
  );
}
