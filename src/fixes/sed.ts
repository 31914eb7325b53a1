/** Turns a change of text into sed expressions that are short enough to type and touch only the lines that differ. */
import { diffArrays } from 'diff';
import { REDACTED } from '../bundle/redact.ts';

export interface SedScript {
  expressions: string[];
  /** Running it on its own result changes nothing. */
  repeatable: boolean;
}

/** A line longer than this is addressed by the part that changes. */
const WHOLE_LINE = 44;
const TYPEABLE = /^[ -~]*$/;

export function sedScript(before: string, after: string): SedScript {
  const [old, next] = [linesOf(before), linesOf(after)];
  const parts = hunks(old, next).flatMap(({ at, removed, added }): SedScript[] => {
    if (removed.length === added.length) {
      return removed.map((line, index) => substitution(at + index, line, added[index] ?? '', old, next));
    }
    const address = at > old.length ? '$a' : `${at}i`;
    const text = added.map((line) => line.replaceAll('\\', '\\\\').replace(/\r$/, '')).join('\\n');
    // sed drops white space, and a backslash, at the start of the text.
    const insertion = { expressions: [`${address}${/^[\s\\]|^$/.test(text) ? '\\' : ' '}${text}`], repeatable: false };
    return [...(added.length ? [insertion] : []), ...(removed.length ? [deletion(at, removed, old, next)] : [])];
  });
  // What is queued for the end is lost if `d` has already ended the last line's turn.
  const expressions = parts
    .flatMap((part) => part.expressions)
    .sort((a, b) => Number(b.startsWith('$a')) - Number(a.startsWith('$a')));
  return { expressions, repeatable: parts.every(({ repeatable }) => repeatable) };
}

/** Text as a basic regular expression between slashes. */
export function sedPattern(text: string): string {
  return text.replace(/[\\/.*[^$]/g, '\\$&');
}

export function sedReplacement(text: string): string {
  return text.replace(/[\\/&]/g, '\\$&');
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, '').split('\n') : [];
}

function hunks(old: string[], next: string[]): { at: number; removed: string[]; added: string[] }[] {
  const found: ReturnType<typeof hunks> = [];
  let at = 1;
  let open = false;
  for (const { value, added, removed } of diffArrays(old, next)) {
    if (!open && (added || removed)) found.push({ at, removed: [], added: [] });
    open = added || removed;
    if (open) found.at(-1)?.[added ? 'added' : 'removed'].push(...value);
    if (!added) at += value.length;
  }
  return found;
}

function isQuotable(text: string): boolean {
  return TYPEABLE.test(text) && !text.includes(REDACTED);
}

function deletion(at: number, removed: string[], old: string[], next: string[]): SedScript {
  const text = removed.length === 1 ? (removed[0] ?? '').trim() : '';
  const holds = (line: string): boolean => line.includes(text);
  const unique = text && isQuotable(text) && old.filter(holds).length === 1 && !next.some(holds);
  if (unique) return { expressions: [`/${sedPattern(text)}/d`], repeatable: true };
  return { expressions: [removed.length === 1 ? `${at}d` : `${at},${at + removed.length - 1}d`], repeatable: false };
}

function substitution(at: number, from: string, to: string, old: string[], next: string[]): SedScript {
  let start = 0;
  let tail = 0;
  const shared = Math.min(from.length, to.length);
  while (start < shared && from[start] === to[start]) start++;
  while (tail < shared - start && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const found = (): string => from.slice(start, from.length - tail);
  // Widen to whole words, then to the left until the text is the line's first such and reads well.
  while (tail > 0 && /\w/.test(from.charAt(from.length - tail)) && /\w$/.test(from.slice(0, from.length - tail)))
    tail--;
  const floor = Math.max(
    from.search(/\S/),
    from.lastIndexOf(REDACTED, start) < 0 ? 0 : from.lastIndexOf(REDACTED, start) + REDACTED.length,
  );
  const short = from.trim().length <= WHOLE_LINE;
  const readable = (): boolean => !short && found().length >= 8 && !/[\w-]/.test(from.charAt(start - 1));
  while (start > floor && TYPEABLE.test(from.charAt(start - 1)) && (!readable() || from.indexOf(found()) < start))
    start--;
  // Text that goes before a short line, such as a comment sign, reads best with the whole line.
  if (!found() && short && isQuotable(from)) tail = 0;
  while (tail > 0 && (!found() || from.indexOf(found()) < start)) tail--;
  const find = found();
  const replacement = sedReplacement(to.slice(start, to.length - tail));
  if (!find || !isQuotable(find) || from.indexOf(find) < start) {
    return { expressions: [`${at}s/.*/${sedReplacement(to).replace(/\r$/, '\\r')}/`], repeatable: false };
  }
  const unique = old.filter((line) => line.includes(find)).length === 1;
  const repeatable = unique
    ? !next.some((line) => line.includes(find))
    : old.length === next.length && !to.includes(find);
  return { expressions: [`${unique ? '' : at}s/${sedPattern(find)}/${replacement}/`], repeatable };
}
