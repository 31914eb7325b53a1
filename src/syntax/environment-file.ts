import type { TextFile } from './text-file.ts';
import { placed, slice, take, type Placed } from './words.ts';

/** The assignments of a systemd `EnvironmentFile=`, by the rules of systemd.exec(5). A later one replaces an earlier. */
export function parseEnvironmentFile(file: TextFile): Map<string, Placed> {
  const source = placed(file, 0, file.text.length);
  const variables = new Map<string, Placed>();
  const assignment = /^[ \t]*([A-Za-z_]\w*)[ \t]*=[ \t]*/gm;
  for (let match = assignment.exec(file.text); match; match = assignment.exec(file.text)) {
    const value = slice(source, 0, 0);
    assignment.lastIndex = readValue(source, assignment.lastIndex, value);
    variables.set(match[1] ?? '', slice(value, 0, value.text.trimEnd().length));
  }
  return variables;
}

/** Quotes count only at the start of the value or right after another quoted part. Returns where the value ends. */
function readValue(source: Placed, start: number, value: Placed): number {
  let quote: string | undefined;
  let bare = false;
  let index = start;
  for (; index < source.text.length; index++) {
    const character = source.text.charAt(index);
    if (character === quote) quote = undefined;
    else if (!quote && /[\r\n]/.test(character)) break;
    else if (!quote && !bare && (character === '"' || character === "'")) quote = character;
    else if (character === '\\' && quote !== "'") {
      const next = source.text.charAt(++index);
      if (quote && !/["\\`$\n]/.test(next)) take(value, source, index - 1);
      if (next !== '\n') take(value, source, index);
    } else {
      bare ||= !quote;
      take(value, source, index);
    }
  }
  return index;
}
