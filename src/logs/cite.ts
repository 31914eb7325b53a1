import { redactText } from '../bundle/redact.ts';
import type { Citation } from '../syntax/text-file.ts';
import type { Hit } from './signal.ts';

const MAX_TEXT = 4000;
const EXCERPT = 150;
const LOG_HEADER = /^(?:[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" level=\w+ (?:msg=)?)(?:"command failed" err=")?/;

/** The line, and the part of its message around the anchor, or around `focus`. Redacted before it is cut. */
export function citeHit(hit: Hit, focus?: RegExp): Citation {
  const message = redactText(hit.message).replace(LOG_HEADER, '');
  const anchor = Math.max(0, ...hit.signal.anchors.map((text) => message.indexOf(text)));
  const at = focus ? Math.max(0, message.search(focus)) : anchor;
  const start =
    at < 40 || message.length <= EXCERPT
      ? 0
      : message.lastIndexOf(' ', Math.min(at, message.length - EXCERPT + 20)) + 1;
  const from = at - start > EXCERPT / 2 && message.length - start > EXCERPT ? at : start;
  const excerpt = (from ? '...' : '') + message.slice(from, from + MAX_TEXT);
  return { source: hit.source.name, line: hit.line, text: redactText(hit.text).slice(0, MAX_TEXT), excerpt };
}
