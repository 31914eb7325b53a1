/** Stands where a secret was. It is a plain word, so YAML, JSON, TOML and environment files still parse. */
export const REDACTED = 'NOTREADY_REDACTED';

const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret|encryption)[_-]?key(?:[_-]?id)?|key-data|auth)`;
const QUOTE = String.raw`\\{0,7}["']`;

/** In each, group 1 stays and the rest of the match goes. */
const RULES: RegExp[] = [
  new RegExp(String.raw`(${SECRET_NAME}(?:${QUOTE})?[ \t]{0,8}[:=][ \t]{0,8}${QUOTE})[^"'\\\r\n]+`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME}=)[^\s"'\\]+`, 'gi'),
  new RegExp(
    String.raw`(^[ \t-]{0,80}[\w.-]{0,80}${SECRET_NAME}:[ \t]+)(?!true\b|false\b)[^\s"'{[|>#&*][^\r\n]*`,
    'gim',
  ),
  /(name: ["']?[\w.-]{0,80}(?:pass|secret|token|key|credential)[\w.-]{0,80}["']?\s{1,80}value: ["']?)[^"'\r\n]+/gi,
  /(:\/\/[^\s:/@]{0,256}:)[^\s/@]{1,256}(?=@)/g,
  /(\b[a-z0-9]{6}\.)[a-z0-9]{16}\b/g,
  /(\b)eyJ[\w-]{8,4096}\.[\w-]{8,}\.[\w-]*/g,
];

/** Removes secrets and keeps every line where it was. */
export function redactText(text: string): string {
  const keyless = text.replace(
    /(-----BEGIN [A-Z ]*PRIVATE KEY-----)([^]*?)(?=-----END|$)/g,
    (_, head: string, body: string) => head.concat(body.replace(/[^\r\n]+/g, REDACTED)),
  );
  return RULES.reduce((result, rule) => result.replace(rule, `$1${REDACTED}`), keyless);
}

/** Latin-1 maps bytes to characters one to one, so whatever is no secret comes back byte for byte. */
export function redactBytes(bytes: Buffer): Buffer {
  return Buffer.from(redactText(bytes.toString('latin1')), 'latin1');
}
