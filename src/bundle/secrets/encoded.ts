/** Base64 that holds a secret: a key, a kubeconfig or a registry login under a name that tells nothing. */
import { contentOf, linesFrom } from './lines.ts';
import { matchAt, skip, type Range, type Secret } from './span.ts';

/** Shorter than a line of PEM, and than the smallest key. */
const MIN_RUN = 60;
const RUN = /[A-Za-z\d+/]*={0,2}/y;
const ALPHABET = new Uint8Array(128).map((_, code) => Number(/[A-Za-z\d+/]/.test(String.fromCharCode(code))));

/** PKCS #1, PKCS #8 and SEC 1 keys are a sequence that opens with version 0 or 1; a certificate is not. */
export function isBinaryKey(bytes: Buffer): boolean {
  return /^30(?:82....|81..|[2-7].)02010[01](?:02|30|04)/.test(bytes.toString('hex', 0, 8));
}

export function encodedSecrets(text: string, holdsSecret: (decoded: string) => boolean): Secret[] {
  const secrets: Secret[] = [];
  // Looks backwards from the far end of where a run could stand, and so skips most characters.
  for (let start = 0; start + MIN_RUN <= text.length;) {
    let at = start + MIN_RUN - 1;
    while (at >= start && ALPHABET[text.charCodeAt(at)]) at--;
    if (at >= start) {
      start = at + 1;
      continue;
    }
    const ranges = runAt(text, text[start - 1] === '\\' ? start + 1 : start);
    const kind = kindOf(ranges.map((range) => text.slice(range.start, range.end)).join(''), holdsSecret);
    if (kind) secrets.push({ kind, ranges });
    start = (ranges.at(-1)?.end ?? start) + 1;
  }
  return secrets;
}

function kindOf(encoded: string, holdsSecret: (decoded: string) => boolean): Secret['kind'] | undefined {
  if (!/[A-Z]/.test(encoded)) return undefined;
  const bytes = Buffer.from(encoded, 'base64');
  if (isBinaryKey(bytes)) return 'private key';
  const decoded = bytes.toString('latin1');
  if (!/^[\t\r\n -~]{24}/.test(decoded)) return undefined;
  if (decoded.includes('PRIVATE KEY-----')) return 'private key';
  return holdsSecret(decoded) ? 'encoded secret' : undefined;
}

/** With the lines that it is wrapped onto. */
function runAt(text: string, start: number): Range[] {
  const end = skip(RUN, text, start);
  const ranges = [{ start, end }];
  const newline = text[end - 1] === '=' ? null : matchAt(/\r?\n/y, text, end);
  for (const line of newline ? linesFrom(text, end + newline[0].length) : []) {
    if (!/^[A-Za-z\d+/]+={0,2}$/.test(line.text)) break;
    ranges.push(contentOf(line));
    if (line.text.length < MIN_RUN || line.text.endsWith('=')) break;
  }
  return ranges;
}
