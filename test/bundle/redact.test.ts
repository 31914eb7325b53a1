import { gzipSync } from 'node:zlib';
import { parseTOML } from 'toml-eslint-parser';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { REDACTED, redactBytes, redactStream, redactText } from '../../src/bundle/redact.ts';
import { KEY, KEY_BODY, KEY_LINES, PLANTED, PREFIX } from './planted.ts';

const PARSERS = {
  yaml: (text) => expect(parseAllDocuments(text).flatMap(({ errors }) => errors)).toEqual([]),
  json: JSON.parse,
  toml: parseTOML,
};

async function streamed(chunks, tally = {}) {
  const blocks = [];
  for await (const block of redactStream(chunks, tally)) blocks.push(block);
  return Buffer.concat(blocks).toString();
}

describe.for(Object.entries(PLANTED))('%s', ([syntax, samples]) => {
  test.for(samples)('%#: only the secret goes', ({ marked, text }) => {
    const expected = marked.replace(/«[^»]*»/g, REDACTED);
    expect(redactText(text)).toBe(expected);
    expect(redactText(expected)).toBe(expected);
    expect(redactText(`${text}\n`.replaceAll('\n', '\r\n'))).toBe(`${expected}\n`.replaceAll('\n', '\r\n'));
    expect(redactBytes(Buffer.from(`\ufeff${text}`)).toString()).toBe(`\ufeff${expected}`);
    PARSERS[syntax]?.(expected);
  });
});

test.for([
  'volumes:\n- name: certs\n  secret:\n    secretName: etcd-certs\n- secret: {secretName: other}',
  'env:\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-password\n      key: password\n- name: A\n  value: b',
  'imagePullSecrets:\n- name: pull-secret\nautomountServiceAccountToken: false',
  'authorization:\n  mode: Webhook\nclient-key: /var/lib/kubelet/pki/kubelet-client-current.pem',
  'tolerations:\n- key: node.kubernetes.io/not-ready\n  value: shown',
  '- --token-auth-file=/x\n- --enable-bootstrap-token-auth=true\n- --anonymous-auth=flase\n- --kubelet-client-key=/pki/a.key',
  '--feature-gates=ServiceAccountTokenNodeBinding=true,KubeletEnsureSecretPulledImages=ture',
  '--authentication-token-webhook-cache-ttl=2m0s --discovery-token-ca-cert-hash sha256:0a1b --token=$(TOKEN)',
  'password = ""\ntls_key_file = ""\nkey_model = "node"',
  'failed to fetch anonymous token: Get "https://auth.docker.io/token?scope=x": dial tcp: i/o timeout',
  'failed to fetch oauth token: unexpected status: 401 Unauthorized',
  'failed to authorize: failed to get token: Unauthorized',
  'error getting credentials: exec: executable aws not found',
  'MountVolume.SetUp failed for volume "default-token-x7k2p" : secret "pull-secret" not found',
  'open /etc/passwd: no such file or directory',
  'err="[invalid bearer token, service account token has expired]"',
  'Flag --bootstrap-token has been deprecated; unknown flag: --token',
  'static pods may not reference secrets" secret="kube-system/etcd-certs" token_manager.go:121]',
  '{Username: Password: Auth: IdentityToken:} Auths:map[] X509KeyPairStreaming:{TLSCertFile: TLSKeyFile:}',
  'image docker://r.example.com:5000/kube-auth:v1@sha256:0a1b from https://10.0.0.1:6443/api?user=me@example.com',
  'Event{ObjectMeta:{master.17a3b5c8d9e0f1a2  default}} node01.abcdefghijklmnop.example.com',
  'Started systemd-ask-password-console.path - Dispatch Password Requests. Reached target Basic System.',
  `certificate-authority-data: ${Buffer.from(`-----BEGIN CERTIFICATE-----\nMIIDBTCCAe2gAwIBAgIIKx${'a1B2'.repeat(30)}\n`).toString('base64')}`,
])('names, paths and messages stay: %s', (text) => {
  expect(redactText(text)).toBe(text);
});

test('a short token is a token', () => {
  expect(redactText('K3S_TOKEN=12345')).toBe(`K3S_TOKEN=${REDACTED}`);
});

test('a number becomes a string where the syntax needs one', () => {
  expect(JSON.parse(redactText('{"password":123456,"port":1}'))).toEqual({ password: REDACTED, port: 1 });
  expect(redactText('password = 123456\n')).toBe(`password = "${REDACTED}"\n`);
});

test.for([
  ['without its start', KEY_LINES.slice(5)],
  ['without its end', KEY_LINES.slice(0, -5)],
])('a key %s goes from every kind of log, and the lines between stay', ([, lines]) => {
  const other = `${PREFIX}"Started container" id=${'0a'.repeat(32)}`;
  for (const wrap of [
    (line) => PREFIX + line,
    (line) => `2026-03-01T10:00:00.000000000Z stderr F ${line}`,
    (line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr' }),
  ]) {
    const redacted = redactText(lines.map((line) => `${wrap(line)}\n${other}\n`).join(''));
    expect(KEY_BODY.filter((line) => redacted.includes(line))).toEqual([]);
    expect(redacted.split('\n').filter((line) => line === other)).toHaveLength(lines.length);
  }
});

test('UTF-16 is redacted, an archive is left out, and other bytes come back as they were', () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  expect(redactBytes(wide('token: abc123\n'))).toEqual(wide(`token: ${REDACTED}\n`));
  expect(redactBytes(wide('token: abc123\n').swap16())).toEqual(wide(`token: ${REDACTED}\n`).swap16());
  expect(redactBytes(gzipSync(KEY)).toString()).toBe(`\0${REDACTED}`);
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, code) => code));
  expect(redactBytes(bytes)).toEqual(bytes);
});

test('a stream gives the same as the whole text, wherever its chunks end, and counts each secret once', async () => {
  const text = `${PLANTED.log.map((sample) => sample.text).join('\n')}\n`.repeat(250);
  const bytes = Buffer.from(text);
  const whole = {};
  const expected = redactBytes(bytes, whole).toString();
  expect(whole).toMatchObject({ 'private key': 250, 'cloud key': 250 });
  for (const size of [997, 65_536, bytes.length]) {
    const tally = {};
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    expect((await streamed(chunks, tally)) === expected).toBe(true);
    expect(tally).toEqual(whole);
  }
});

test('an endless line is cut, and the next keeps its number', async () => {
  const lines = (await streamed([Buffer.from(`one\n${'x '.repeat(4 << 20)}\ntoken=abc123\n`)])).split('\n');
  expect(lines[1].length).toBeLessThan(2 << 20);
  expect(lines.slice(2)).toEqual([`token=${REDACTED}`, '']);
});
