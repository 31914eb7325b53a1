import { redactText } from '../bundle/redact.ts';
import type { Citation } from '../syntax/text-file.ts';
import type { Hit } from './signal.ts';

const MAX_TEXT = 4000;
/** About what a screen shows of a line. */
const FIRST_ROWS = 80;
const CLAUSE_START = /(?<=: |=")[^:=]{0,40}$/;
const LOG_HEADER = /^(?:[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" level=\w+ (?:msg=)?)(?:"command failed" err=")?/;

/** The line, and the part of its message around the anchor, or around `focus`. Redacted before it is cut. */
export function citeHit(hit: Hit, focus?: RegExp): Citation {
  const message = redactText(hit.message).replace(LOG_HEADER, '');
  const anchor = hit.signal.anchors.find((text) => message.includes(text)) ?? '';
  const at = Math.max(0, focus ? message.search(focus) : message.indexOf(anchor));
  // Go wraps errors, so the clause that holds the anchor reads well by itself.
  const clause = message.slice(0, at).search(CLAUSE_START);
  const from = at + anchor.length <= FIRST_ROWS ? 0 : clause < 0 ? message.lastIndexOf(' ', at) + 1 : clause;
  const excerpt = (from ? '...' : '') + message.slice(from, from + MAX_TEXT);
  return { source: hit.source.name, line: hit.line, text: redactText(hit.text).slice(0, MAX_TEXT), excerpt };
}
