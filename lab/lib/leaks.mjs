// leaks.mjs SECRETS FILE...: prints each secret (a line "NAME BASE64" of SECRETS) that a file holds, and then exits 1.
import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';

const PIECE = 12;

/** Only the private numbers of a key: its public half is in the certificate too. */
function privateParts(secret) {
  if (!secret.includes('PRIVATE KEY')) return [secret];
  const { d, p, q } = createPrivateKey(secret).export({ format: 'jwk' });
  return [d, p, q].filter(Boolean).map((number) => Buffer.from(number, 'base64url'));
}

/** Short and overlapping, so that some lie between two line breaks. */
function pieces(bytes) {
  const starts = Array.from({ length: Math.floor((bytes.length - PIECE) / 4) + 1 }, (_, index) => index * 4);
  return starts.map((start) => bytes.subarray(start, start + PIECE));
}

/** As it reads in base64, whichever byte of a longer text it starts at. */
function inBase64(bytes) {
  return [0, 1, 2].map((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return Buffer.from(whole.toString('base64'));
  });
}

function encodings(piece) {
  const once = inBase64(piece);
  return [piece, Buffer.from(piece.toString('hex')), ...once, ...once.flatMap(inBase64)];
}

const [list, ...paths] = process.argv.slice(2);
const files = paths.map((path) => ({ path, content: readFileSync(path) }));
for (const line of readFileSync(list, 'utf8').trim().split('\n')) {
  const [name, encoded] = line.split(' ');
  const needles = privateParts(Buffer.from(encoded, 'base64')).flatMap(pieces).flatMap(encodings);
  for (const { path } of files.filter(({ content }) => needles.some((needle) => content.includes(needle)))) {
    console.log(`${name} is in ${path}`);
    process.exitCode = 1;
  }
}
