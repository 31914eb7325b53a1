/** Secrets that are known by their own look, wherever they stand. */
import { before, matchAt, skip, type Secret, type SecretKind } from './span.ts';

interface Shape {
  kind: SecretKind;
  /** Begins with a literal, which makes it fast. Group 1 is the secret, and ends the match. */
  pattern: RegExp;
}

const USER = String.raw`[^\s:/@"'=]`;
const PASSWORD = String.raw`[^\s"'\\]`;

const SHAPES: Shape[] = [
  // A service account's or any other JSON web token, also where the line was cut.
  { kind: 'token', pattern: /(eyJ(?<![\w-]{3}eyJ)[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*){0,3})/g },
  // k3s and RKE2: the hash of the CA is public.
  { kind: 'token', pattern: /::(?<=K10[\da-zA-Z]{8,64}::)(?:[\w-]{1,40}:)?([^\s"'\\,]+)/g },
  { kind: 'token', pattern: /earer (?<=[Bb]earer )(?![a-z]{1,15}(?![\w+/-]))([\w.~+/-]{8,}=*)/g },
  { kind: 'credential', pattern: /Basic (?![A-Z]?[a-z]+\b(?![+/=]))([A-Za-z\d+/]{12,}={0,2})/g },
  { kind: 'key', pattern: /certificate key:\s[^]{0,300}?\b([\da-f]{64})/g },
  { kind: 'cloud key', pattern: /(A(?:[KS]IA[A-Z\d]{16}\b|Iza[\w-]{35}))/g },
  {
    kind: 'token',
    pattern: /((?:gh[pousr]_|github_pat_|glpat-|dckr_pat_|xox[abps]-|ya29\.|hvs\.|tskey-|dop_v1_)[\w.-]{20,})/g,
  },
  // Their short flag for it, as typed and as the installer writes it into the unit.
  {
    kind: 'token',
    pattern:
      /-t(?<=\b(?:k3s|rke2)[ \0](?:server|agent)\b[^\n]{0,400}[ \0]-t|\t'-t)(?:' \\\r?\n\t'|[ =\0]["']?)([^\s"'\0]+)/g,
  },
  // curl, etcdctl and crictl.
  {
    kind: 'password',
    pattern: /-(?:u(?<= -u) |-(?:proxy-)?user[= ])["']?(?!\d+:)[\w.@-]{1,80}:([^\s"'\\]+)/g,
  },
  {
    kind: 'URL password',
    pattern: new RegExp(String.raw`(?:proxy|PROXY)["']?[=:] ?["']?${USER}{1,80}:(?!//)(${PASSWORD}{1,256})(?=@)`, 'g'),
  },
];

export function shapedSecrets(text: string): Secret[] {
  const secrets = [...urlPasswords(text), ...bootstrapTokens(text)];
  for (const { kind, pattern } of SHAPES) {
    for (const { 0: all, 1: secret = '', index } of text.matchAll(pattern)) {
      const end = index + all.length;
      secrets.push({ kind, ranges: [{ start: end - secret.length, end }] });
    }
  }
  return secrets;
}

const USERINFO_LENGTH = 4096;
/** A password that was not percent-encoded may hold `/`, `#` and `@`; a port or an image's digest is none. */
const IN_URL = /:\\?\/\\?\/(?:[^\s:/"[]{0,256}:(?!\d{1,5}[/,?])([^\s"]+)|([\w.~%-]{16,}))$/;
/** Go's MySQL driver takes `user:password@tcp(host)/db`. */
const IN_DSN = /[\s"'=][\w.-]{1,80}:([^\s"]+)$/;

function* urlPasswords(text: string): Generator<Secret> {
  let previous = 0;
  for (let at = text.indexOf('@'); at >= 0; at = text.indexOf('@', at + 1)) {
    // The host follows the last @ of the word.
    if (matchAt(/@(?:sha256:|(?:(?!:\/\/)[^\s"',@]){0,256}@(?!sha256:))/y, text, at)) continue;
    const lead = text.slice(Math.max(previous, at - USERINFO_LENGTH), at);
    previous = at;
    const word = lead.slice(Math.max(0, lead.lastIndexOf(' '), lead.lastIndexOf('\n')));
    const scheme = Math.max(word.lastIndexOf('://'), word.lastIndexOf(':\\/\\/'));
    const dsn = scheme < 0 && matchAt(/@(?:tcp|unix)\(/y, text, at) ? IN_DSN.exec(` ${word.slice(-400)}`) : null;
    const match = scheme < 0 ? dsn : IN_URL.exec(word.slice(scheme));
    const secret = match?.[1] ?? match?.[2];
    if (secret) yield { kind: 'URL password', ranges: [{ start: at - secret.length, end: at }] };
  }
}

const TOKEN_SECRET = /\.[a-z\d]{16}(?![\w-]|\.\w)/g;

/** The six characters before the dot are the token's public id, which the API server's messages name. */
function* bootstrapTokens(text: string): Generator<Secret> {
  for (const { index } of text.matchAll(TOKEN_SECRET)) {
    if (!/(?:^|[^A-Za-z\d.]|\\n)[a-z\d]{6}$/.test(before(text, index, 8))) continue;
    // An event is named after its object and the time in hexadecimal.
    const timed = skip(/\.1[4-9a-f][\da-f]{14}/y, text, index) > index;
    if (timed && /event/i.test(before(text, index, 300))) continue;
    yield { kind: 'token', ranges: [{ start: index + 1, end: index + 17 }] };
  }
}
