/** The YAML parser takes minutes and gigabytes over some texts that no person or program writes. */

/** Kubernetes' own parser stops at this depth. */
const MAX_DEPTH = 10_000;
const MAX_ALIASES = 5_000;

/** Why this text is not to be parsed. Brackets in strings count too: no real file has this many unmatched ones. */
export function excessIn(text: string): string | undefined {
  let depth = 0;
  let aliases = 0;
  for (const [token] of text.matchAll(/[[\]{}]|(?<![^\s,[{])\*\w/g)) {
    if (token.length > 1) aliases++;
    else depth += '[{'.includes(token) ? 1 : -1;
    if (Math.abs(depth) > MAX_DEPTH) return `past the limit of ${MAX_DEPTH} unmatched brackets`;
    if (aliases > MAX_ALIASES) return `past the limit of ${MAX_ALIASES} aliases`;
  }
  for (const [marks] of text.matchAll(/(?:[-?] {1,8}){2,10001}/g))
    if (marks.length > 2 * MAX_DEPTH) return `past the limit of ${MAX_DEPTH} levels of nesting`;
  return undefined;
}
