/** Stands where a secret was. It is a plain word, so YAML, JSON, TOML and environment files still parse. */
export const REDACTED = 'NOTREADY_REDACTED';

export type SecretKind =
  | 'private key'
  | 'password'
  | 'token'
  | 'key'
  | 'credential'
  | 'URL password'
  | 'cloud key'
  | 'Secret data'
  | 'encoded secret'
  | 'binary file';

/** A stretch of one line. */
export interface Range {
  start: number;
  end: number;
  /** The marker needs these quotes, because it replaces a number in JSON or TOML. */
  quote?: string;
}

/** One secret, which may be spread over several lines. */
export interface Secret {
  kind: SecretKind;
  ranges: Range[];
}

/** What a sticky pattern matches at this position. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The position after what a sticky pattern matches here. */
export function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

/** Where a global pattern next matches, or the end of the text. */
export function seek(pattern: RegExp, text: string, at: number): number {
  return matchAt(pattern, text, at)?.index ?? text.length;
}

export function before(text: string, at: number, length: number): string {
  return text.slice(Math.max(0, at - length), at);
}
