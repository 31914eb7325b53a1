/** Removes secrets. Every line stays where it was, files still parse, and a second pass changes nothing. */
import { encodedSecrets, isBinaryKey } from './secrets/encoded.ts';
import { privateKeys } from './secrets/keys.ts';
import { namedSecrets } from './secrets/named.ts';
import { secretObjects } from './secrets/objects.ts';
import { shapedSecrets } from './secrets/shapes.ts';
import { REDACTED, type Range, type Secret, type SecretKind } from './secrets/span.ts';

export { REDACTED };

/** How many secrets of each kind were removed. */
export type Tally = Partial<Record<SecretKind, number>>;

const MAX_ENCODINGS = 2;
/** gzip, zip, xz, zstd, bzip2, and Vim's swap file, which holds a file's lines backwards. */
const OPAQUE = /^(?:1f8b|504b0304|fd377a58|28b52ffd|425a683.314159|623056494d)/;
/** A stream is redacted a window at a time, with this much of what stands before and after in sight. */
const CONTEXT = 16 * 1024;
const WINDOW = 512 * 1024;
/** The rest of a longer line is dropped. */
const MAX_LINE = 1024 * 1024;

export function redactText(text: string): string {
  return redactPart(text, 0, text.length, {});
}

/** A command line, in which a flag and its value may be two words. */
export function redactWords(words: string[], tally: Tally = {}): string[] {
  const text = words.join('\0');
  return redactPart(text, 0, text.length, tally).split('\0');
}

/** A whole file. Latin-1 maps bytes to characters one to one, so whatever is no secret comes back byte for byte. */
export function redactBytes(bytes: Buffer, tally: Tally = {}): Buffer {
  const magic = bytes.toString('hex', 0, 8);
  if (OPAQUE.test(magic) || isBinaryKey(bytes)) {
    count(tally, 'binary file');
    return Buffer.from(`\0${REDACTED}`);
  }
  // The kubelet's YAML reader takes UTF-16 with a byte-order mark.
  if (magic.startsWith('feff'))
    return redactBytes(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16(), tally).swap16();
  const encoding = magic.startsWith('fffe') ? 'utf16le' : 'latin1';
  const text = bytes.toString(encoding);
  return Buffer.from(redactPart(text, 0, text.length, tally), encoding);
}

/** A log of any size, as blocks of whole lines. Where the chunks' borders fall makes no difference. */
export async function* redactStream(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  tally: Tally = {},
): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let size = 0;
  let done = 0;
  let lineLength = 0;
  for await (const whole of chunks) {
    for (let at = 0; at < whole.length; at += WINDOW) {
      let chunk = whole.subarray(at, at + WINDOW);
      const newline = chunk.lastIndexOf('\n');
      if (lineLength > MAX_LINE) chunk = chunk.subarray(newline < 0 ? chunk.length : chunk.indexOf('\n'));
      lineLength = newline < 0 ? lineLength + chunk.length : Math.min(WINDOW, whole.length - at) - newline;
      if (chunk.length) held.push(chunk);
      size += chunk.length;
      if (size - done < WINDOW || newline < 0) continue;
      const bytes = Buffer.concat(held);
      const end = bytes.lastIndexOf('\n', size - CONTEXT) + 1;
      if (end <= done) continue;
      yield Buffer.from(redactPart(bytes.toString('latin1'), done, end, tally), 'latin1');
      const kept = end > CONTEXT ? bytes.lastIndexOf('\n', end - CONTEXT) + 1 : 0;
      held = [bytes.subarray(kept)];
      size -= kept;
      done = end - kept;
    }
  }
  if (size > done) yield Buffer.from(redactPart(Buffer.concat(held).toString('latin1'), done, size, tally), 'latin1');
}

function secretsIn(text: string, encodings: number): Secret[] {
  const holdsSecret = (decoded: string): boolean => encodings > 0 && secretsIn(decoded, encodings - 1).length > 0;
  // Of two that start together, the first names the kind.
  return [
    ...privateKeys(text),
    ...namedSecrets(text),
    ...shapedSecrets(text),
    ...encodedSecrets(text, holdsSecret),
    ...secretObjects(text),
  ];
}

/** The lines from `from` to `to`, redacted in the light of the whole text. */
function redactPart(text: string, from: number, to: number, tally: Tally): string {
  const ranges: (Range & { kind?: SecretKind })[] = secretsIn(text, MAX_ENCODINGS)
    .flatMap(({ kind, ranges }) => ranges.map((range, index) => ({ ...range, kind: index ? undefined : kind })))
    .filter(({ start, end }) => start >= from && start < to && end > start)
    .sort((a, b) => a.start - b.start);
  let result = '';
  let at = from;
  for (const { start, end, kind, quote = '' } of ranges) {
    if (start >= at) {
      const known = text.slice(start, end) === REDACTED;
      result += text.slice(at, start) + (known ? REDACTED : quote + REDACTED + quote);
      if (kind && !known) count(tally, kind);
    }
    at = Math.max(at, end);
  }
  return result + text.slice(at, to);
}

function count(tally: Tally, kind: SecretKind): void {
  tally[kind] = (tally[kind] ?? 0) + 1;
}
