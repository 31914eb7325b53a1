import { generateKeyPairSync } from 'node:crypto';

const base64 = (text) => Buffer.from(text).toString('base64');

/** Made anew for each run, so that no key is kept in the repository. */
export const KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
});
export const KEY_LINES = String(KEY).trim().split('\n');
export const KEY_BODY = KEY_LINES.slice(1, -1);
export const PREFIX = '2026-03-01T10:00:00.000000+0000 cp-1 kubelet[7]: ';

const JWT = `${base64('{"alg":"RS256","kid":"a1"}').replace(/=/g, '')}.${base64('{"sub":"system:node"}')}.c2lnbmVk`;

/** Each «secret» must go, and all the rest stay. `§` becomes a number, which makes each secret distinct. */
const YAML = [
  'password: «hunter§ two words»',
  'password: «hunter§» # rotated in May',
  '# password: «hunter§»',
  'password: "«hun\\"ter§»"',
  "password: '«hun''ter§»'",
  'password: "«hunter§»\n  «second§»"\nnext: 1',
  'password: «hunter§»\n  «second§»\nnext: 1',
  'password:\n  «hunter§»\nnext: 1',
  'password: &shared «hunter§»',
  'a:\n  token: |\n    «first§: x»\n\n    «second§»\n  next: 1',
  'token: >-\n  «folded§»\nnext: 1',
  'a: {user: me, password: «hunter§», port: 1}',
  'users:\n- user:\n    client-key-data: «LS0tLS1CRUdJTiBSU0E§»\n    token: «opaque§»',
  'keys:\n- name: key1\n  secret: «c2VjcmV0IGlzIHNlY3VyZQ§==»',
  'agent-token: «join§»\ndatastore-endpoint: mysql://k3s:«p@ss/w#rd§»@tcp(db.example.com:3306)/k3s',
  'certificateKey: «e6a2eb8581237ab72a4f494f30285ec§»',
  'env:\n- name: DB_PASSWORD\n  value: «hunter§»\n- name: PLAIN\n  value: shown',
  'env:\n- name: PLAIN\n  value: shown\n- value: "«hunter§»"\n  name: DB_PASSWORD\n- value: shown\n  name: OTHER',
  'env:\n- name: "API_TOKEN_FOR_X" # why\n  # more\n  value: |\n    «hunter§»\n- name: B\n  value: shown',
  'env:\n- value: |\n    «hunter§»\n  name: stripe_key',
  'env: [{name: AWS_SECRET_ACCESS_KEY, value: «/JalrXUtnFEMI/K7MDENG§»}, {value: «hunter§», name: A_TOKEN}]',
  'args:\n- --token\n- «opaque§»\n- --password=«two words§»\n- "--client-secret"\n- "«hunter§»"\n- --v=2',
  'args: [--token, «opaque§», "--password", "«hunter§»", "--api-key=«hunter§»", --v=2]',
  'kind: Secret\ndata:\n  anything: «aGVsbG8§»\nstringData:\n  other: |\n    «plain§»\n---\nkind: ConfigMap\ndata:\n  a: shown',
  `last-applied-configuration: |\n  {"spec":{"env":[{"name":"A_TOKEN","value":"«hunter§»"}]}}`,
  `note: "{\\"env\\":[{\\"value\\":\\"«hunter§»\\",\\"name\\":\\"A_TOKEN\\"}]}"`,
  `blob: «${base64(KEY)}»`,
  `blob: |\n${base64(KEY).replace(/.{1,76}/g, '  «$&»\n')}next: 1`,
  `blob: «${base64('{"auths":{"registry.example.com":{"auth":"dXNlcjpodW50ZXIy"}}}')}»`,
  `blob: «${KEY_BODY.join('')}»`,
  `tls: |\n  ${KEY_LINES[0]}\n${KEY_BODY.map((line) => `  «${line}»\n`).join('')}  ${KEY_LINES.at(-1)}`,
];

const JSON_FILES = [
  '{"auths":{"r.example.com":{"auth":"«dXNlcjpwYXNz§»","identitytoken":"«opaque§»"}}}',
  '{\n  "aadClientSecret": "«a\\\\\\"b§\\\\»",\n  "tenantId": "shown"\n}',
  '{"env": [\n  {\n    "name": "DB_PASS",\n    "value": "«hunter§»"\n  },\n  {\n    "value": "«a}b§»",\n    "name": "X_SECRET"\n  }\n]}',
  '{"args": [\n  "--token",\n  "«opaque§»",\n  "--password=",\n  "--v=2"\n]}',
  '{"type":"calico","policy":{"k8s_auth_token":"«opaque§»"},"etcd_key_file":"/etc/calico/key.pem"}',
  '{"data":{"a":"«aGk§»","b":"«aGs§»"},"kind":"Secret"}',
  '{"headers":{"Authorization":["«Bearer opaque§»"]}}',
  `{"pem":"${KEY_LINES[0]}«\\n${KEY_BODY.join('\\n')}\\n»${KEY_LINES.at(-1)}\\n"}`,
];

const TOML = [
  '[registry.configs."r.example.com".auth]\n  username = "me"\n  password = "«hunter§»"\n  auth = \'«dXNlcg§»\'',
  'password = """\n«hunter§»\n"""\nnext = 1',
  '[host."https://r.example.com".header]\n  authorization = ["«Basic dXNlcg§»"]',
];

const ENVIRONMENT = [
  'Environment="HTTPS_PROXY=http://me:«hunter§»@proxy.example.com:3128" "NO_PROXY=10.0.0.0/8"',
  'Environment="REGISTRY_PASSWORD=«two words§»" "A=b"',
  'http_proxy=me:«hunter§»@proxy.example.com:3128',
  "K3S_TOKEN=«a b\"c§»\nexport PGPASSWORD='«hunter§»'",
  'KUBELET_EXTRA_ARGS="--bootstrap-token=«opaque§» --v=2"',
  "ExecStart=/usr/local/bin/k3s \\\n\tserver \\\n\t'--token' \\\n\t'«opaque§»' \\\n\t--agent-token \\\n\t«other§» \\\n\t--v=2",
  "ExecStart=/usr/local/bin/k3s \\\n\tagent \\\n\t'-t' \\\n\t'«opaque§»' \\\n",
  'k3s agent --server https://10.0.0.1:6443 -t «opaque§»',
  '//nas/share /mnt cifs username=me,password=«hunter§»,ro 0 0',
  'aws_secret_access_key = «wJalrXUtnFEMI§»',
  'k3s\0server\0--token\0«opaque§»\0--v=2\0',
];

const LOG_LINES = [
  'kubeadm join 10.0.0.1:6443 --token «abcdef.0123456789abc§» --certificate-key «f8902e114ef1§» --v=5',
  'tried abcdef.«0123456789xyz§» twice',
  `rejected «${JWT}§» as expired`,
  `joining with K10${'ab'.repeat(32)}::server:«opaque§» now`,
  'FLAG: --token="«opaque§»"',
  'curl -H "Authorization: Bearer «opaque§»" -u me:«hunter§» https://10.0.0.1/',
  'headers map[Authorization:[Basic «dXNlcjpwYXNz§»] Accept:[*/*]]',
  'Get "https://b.example.com/x?X-Amz-Signature=«0a1b2c§»&access_token=«opaque§»&page=2": EOF',
  'dial postgres://k3s:«hunter§»@db:5432/k3s and k3s:«other§»@tcp(db:3306)/k3s failed',
  'host=db user=k3s password=«hunter§» sslmode=disable',
  'container &Container{Env:[]EnvVar{EnvVar{Name:DB_PASSWORD,Value:«a, b}§»,ValueFrom:nil,},EnvVar{Name:A,Value:shown,ValueFrom:nil,},}',
  'Env:[{Name:API_KEY Value:«hunter§» ValueFrom:nil} {A_TOKEN «other§» nil}] &KeyValue{Key:X_SECRET,Value:«third§»,}',
  'Auths:map[r.example.com:{Username:me Password:«two words§» Auth: IdentityToken:«opaque§»}] Headers:map[]',
  'msg="config {\\"auth\\":{\\"password\\":\\"«a\\\\\\"b§»\\",\\"username\\":\\"me\\"}}"',
  'err="bad {\\\\\\"token\\\\\\":\\\\\\"«opaque§»\\\\\\"}"',
  'data="env:\\n- name: A_TOKEN\\n  value: «hunter§»\\npassword: «two words§»\\nnext: 1"',
  'tried password "«hunter§»" and token «0a1b2c3d4e5f6g§», from <password>«other§»</password> PASS=«{x§}y»',
  'login failed with password: «hunter§» for me',
  `found «${'AKIA'}IOSFODNN7EXAM§» in the environment`,
  `[upload-certs] Using certificate key:\n«${'9a'.repeat(30)}b§»`,
  '  - name: DB_PASSWORD\n    value: «hunter§»',
  [KEY_LINES[0], ...KEY_BODY.map((line) => `«${line}»`), KEY_LINES.at(-1)].join('\n'),
].map((lines) => lines.replace(/^/gm, PREFIX));

let serial = 100;
const plant = (template) => {
  const marked = template.replace(/§/g, () => String(serial++));
  return {
    marked,
    text: marked.replace(/[«»]/g, ''),
    secrets: [...marked.matchAll(/«([^»]*)»/g)].map(([, secret]) => secret),
  };
};

export const PLANTED = {
  yaml: YAML.map(plant),
  json: JSON_FILES.map(plant),
  toml: TOML.map(plant),
  environment: ENVIRONMENT.map(plant),
  log: LOG_LINES.map(plant),
};
