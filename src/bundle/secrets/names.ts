/** Which names hold a secret, and which values are none whatever their name. */
import { REDACTED, type SecretKind } from './span.ts';

export interface SecretName {
  kind: SecretKind;
  /** Mostly names something harmless, so only a value that looks random counts. */
  weak?: boolean;
}

/** Every secret name holds one of these. */
export const STEMS = /pass|pwd|secret|token|key|auth|cred|cookie|psk|signature|sig=/gi;

/** These are matched against a name's words, in lower case and joined by `_`. */
const SWITCH = /^(?:enable|disable|use|allow|skip|require|automount|anonymous|no|is|has)_|cert_auth$/;
const ABOUT_A_SECRET =
  /_(?:files?|filename|paths?|dir|directory|names?|namespace|refs?|ttl|mode|type|url|uri|endpoint|config|providers?|webhook|expiration|expiry|timeout|seconds|period|duration|policy|length|size|enabled|user|username|service|mount|socket|go|ca_cert_hash|token_id)$/;
const ENCODING = /(?:_(?:data|b64|base64|value|string|str|hex|pem|json|hash|\d+))+$|\d+$/;
const ENDINGS: [RegExp, SecretKind][] = [
  [/(?:passw(?:or)?ds?|passphrase|passcode|(?:^|_)pass|_pwd|sshpass)(?:_|$)/, 'password'],
  [/token$/, 'token'],
  [/(?:private|client|tls|ssh)_?key$/, 'private key'],
  [/access_?key(?:_?id)?$|account_?key$/, 'cloud key'],
  [/(?:api|app|secret|encryption|certificate|signing|licen[sc]e|auth|shared|master|join)_?key$|(?:^|_)psk$/, 'key'],
  [
    /secret$|credentials?$|(?:^|_)(?:creds|o?auth|authorization|cookie|sig|amz_signature|goog_signature)$/,
    'credential',
  ],
];
/** In a flag or an environment variable, the telling word may stand anywhere. */
const ANYWHERE: [RegExp, SecretKind][] = [
  [/(?:^|_)tokens?(?:_|$)/, 'token'],
  [/(?:^|_)(?:secrets?|credentials?)(?:_|$)/, 'credential'],
  [/(?:api|access|private|encryption)_?keys?(?:_|$)|(?<!public|pub)_keys?$/, 'key'],
];

/** `variable`: the name is known to be that of an environment variable. */
export function secretName(name: string, variable = false): SecretName | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3_$2$4')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '');
  if (SWITCH.test(words) || ABOUT_A_SECRET.test(words)) return undefined;
  const core = words.replace(ENCODING, '');
  if (name === 'Pwd' || name === 'pwd') return { kind: 'password' };
  if (core === 'sig') return { kind: 'credential', weak: true };
  if (words === 'key_data') return { kind: 'private key' };
  const rules = variable || /^(?:--.*|[A-Z\d_]+)$/.test(name) ? [...ENDINGS, ...ANYWHERE] : ENDINGS;
  const kind = rules.find(([pattern]) => pattern.test(core))?.[1];
  if (kind) return { kind };
  return /(?<!public|pub|public_|pub_)keys?$|tokens$|(?:^|_)(?:token|secret)_/.test(core)
    ? { kind: 'key', weak: true }
    : undefined;
}

const NOTHING =
  /^(?:|true|false|null|nil|<nil>|none|~|\*+|<?\[?(?:redacted|hidden|masked|omitted)\]?>?|DATA\+OMITTED|<SECRET>)$/i;
const REFERENCE = /^\$(?:[A-Z_]+|\{\w+\}?|\(\w+\)?)$/;
const SYSTEM_PATH = /^(?:file:\/\/)?\/(?:etc|var|run|usr|opt|home|root|tmp|srv|mnt|proc|host)\/[\w./@:-]*$/;
const PATH = /^\.{0,2}\/[a-z\d._/-]*$|^[\w./-]+\.(?:key|pem|crt|json|ya?ml|conf|csv)$/;
/** A count, a duration, a version, a mode, or the namespace and name of an object. */
const SETTING =
  /^(?:\d{1,3}|(?:\d{1,4}[hms]){1,3}|v?\d+(?:\.\d+){1,3}|latest|simple|(?:default|[a-z]+-system)\/[a-z\d.-]+)$/;

export function isSecretValue(value: string, { kind, weak }: SecretName): boolean {
  if (value === REDACTED || NOTHING.test(value) || REFERENCE.test(value) || SYSTEM_PATH.test(value)) return false;
  if (kind === 'password') return true;
  if (PATH.test(value) || SETTING.test(value)) return false;
  return !weak || looksRandom(value);
}

function looksRandom(value: string): boolean {
  if (value.length < 20 || /[^\w+/=%-]/.test(value) || value.startsWith('/registry/')) return false;
  return /^[\da-f]+$/.test(value) || (/[A-Z]/.test(value) && /[a-z]/.test(value) && /[\d=]/.test(value));
}
