import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { emptySnapshot } from '../../src/bundle/snapshot.ts';
import { nodeOf } from '../../src/node/node.ts';
import { reportOf } from '../../src/report/report.ts';
import { verdictFor } from '../../src/verdict/preflight.ts';
import { JOURNALS } from '../support/cases.ts';
import { scratch } from '../support/scratch.ts';

/** Every citation is checked against its line. */
function judge(files, target = 37) {
  const documents = Object.entries<string>(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) }));
  const report = reportOf(verdictFor(nodeOf({ ...emptySnapshot(), documents }), target));
  const evidence = report.findings.flatMap((finding) => finding.evidence);
  for (const { source, line, text } of evidence) expect(files[source].split('\n')[line - 1]).toContain(text);
  return { ...report, ids: report.findings.map(({ id }) => id), lines: evidence.map(({ text }) => text) };
}

const indent = (text, by) => text.replace(/^(?=.)/gm, ' '.repeat(by));
const POD = `apiVersion: v1
kind: Pod
metadata:
  name: vip
spec:
  containers:
    - name: vip
      envFrom:
        - secretRef:
            name: vip
`;
const INGRESS = readFileSync(join(JOURNALS, 'api-version-removed/documents/ingress.yaml'), 'utf8');
const CLUSTER = 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n';
const deployment = (image, more = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'app' },
  spec: { ...more, template: { metadata: { labels: { app: 'a' } }, spec: { containers: [{ image }] } } },
});
const budget = (spec, status?) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: 'a', uid: status && 'u' },
  spec: { selector: { matchLabels: { app: 'a' } }, ...spec },
  status,
});
const list = (...items) => ({ apiVersion: 'v1', items, kind: 'List' });

test.for(
  Object.entries({
    'a manifests folder': { 'etc/kubernetes/manifests/vip.yaml': POD },
    'Cluster API': {
      'cluster.yaml': `kind: KubeadmControlPlane\nspec:\n  kubeadmConfigSpec:\n    files:\n      - path: /etc/kubernetes/manifests/vip.yaml\n        content: |\n${indent(POD, 10)}`,
    },
    'Ansible with a template': {
      'tasks/main.yml': '- template:\n    src: vip.yaml.j2\n    dest: "{{ kube_manifest_dir }}/vip.yaml"\n',
      'templates/vip.yaml.j2':
        POD.replace('name: vip', 'name: {{ name }}').replace('      envFrom', '{% if auth %}\n      envFrom') +
        '{% endif %}\n',
    },
    'Helm, unrendered': {
      'chart/templates/static-pod.yaml': `{{- if .Values.on }}\n${POD.replace('name: vip', 'name: {{ .Release.Name }}')}{{- end }}\n`,
    },
    'a kubeadm patch': { 'patches/kube-apiserver0+strategic.yaml': POD.slice(POD.indexOf('spec:')) },
    'a JSON patch': {
      'patches/etcd+json.yaml':
        '- op: add\n  path: /spec/containers/0/envFrom/-\n  value:\n    secretRef:\n      name: a\n',
    },
    extraEnvs: {
      'kubeadm.yaml': `${CLUSTER}apiServer:\n  extraEnvs:\n    - name: A\n      valueFrom:\n        secretKeyRef: { name: a, key: b }\n`,
    },
    'CRLF and a byte-order mark': { 'static-pods/vip.yaml': `\ufeff${POD.replaceAll('\n', '\r\n')}` },
  }),
)('a reference in %s blocks', ([, files]) => {
  expect(judge(files)).toMatchObject({
    status: 'broken',
    ids: ['static-pod-api-reference'],
    lines: [expect.stringMatching(/secret(?:Key)?Ref/)],
  });
  expect(judge(files, 33).status).not.toBe('broken');
});

test('an ordinary pod may name a Secret, and the doubt is told', () => {
  expect(judge({ 'manifests/debug.yaml': POD })).toMatchObject({
    status: 'healthy',
    ids: [],
    missing: expect.arrayContaining([expect.stringContaining('manifests/debug.yaml:2')]),
  });
});

test("kubeadm's flags and gates are held against the target, in both of its forms", () => {
  const text = `${CLUSTER}controllerManager:
  extraArgs:
    - { name: concurrent-service-syncs, value: "2" }
---
kind: KubeadmConfigTemplate
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        pod-infra-container-image: pause
        node-labels: a=b
---
kind: KubeletConfiguration
featureGates:
  SidecarContainers: true
`;
  expect(judge({ 'kubeadm.yaml': text }).ids.toSorted()).toEqual([
    'control-plane-flag-invalid',
    'feature-gate-invalid',
    'kubelet-flag-unknown',
  ]);
  expect(judge({ 'kubeadm.yaml': text }, 34).ids).toEqual([]);
});

test.for(
  Object.entries({
    'broken YAML': 'apiVersion: v1\nkind: Service\n  ports: [\n',
    'JSON that is cut short': JSON.stringify(list(deployment('a'))).slice(0, -9),
    'a large dump that is cut short': JSON.stringify(list(...Array(400).fill(deployment('a'))), null, 2).slice(0, -99),
    'a template that chooses its version':
      '{{- if .Values.old }}\napiVersion: networking.k8s.io/v1\n{{- else }}\napiVersion: extensions/v1beta1\n{{- end }}\nkind: Ingress\n',
    'a template that includes lines': 'apiVersion: v1\nkind: Pod\nspec:\n  {{- toYaml .Values.spec | nindent 2 }}\n',
    'a static pod from a Secret':
      'files:\n  - path: /etc/kubernetes/manifests/a.yaml\n    contentFrom: { secret: { name: a } }\n',
    'an alias that holds itself': 'kind: Pod\nspec: &a { a: *a, b: *a }\n',
    'an empty file': '',
  }),
)('%s is reported, not passed', ([, text]) => {
  const { status, ids, missing } = judge({ 'input.yaml': text });
  expect([status, ids, missing[0]]).toEqual(['inconclusive', [], expect.stringContaining('input.yaml')]);
});

test('the printed commands write the converted Ingress, whatever its text holds', () => {
  const note = "it's $(here)\nEOF\n`too`";
  const old = parse(INGRESS);
  old.metadata.annotations.note = note;
  const folder = scratch();
  execFileSync('dash', ['-euc', judge({ 'a.yaml': stringify(old) }).findings[0].fixes[0].commands.join('\n')], {
    cwd: folder,
  });
  const { apiVersion, metadata, spec } = parse(readFileSync(join(folder, 'shop-ingress.converted.yaml'), 'utf8'), {
    version: '1.1',
  });
  expect([apiVersion, ...Object.values(metadata.annotations)]).toEqual(['networking.k8s.io/v1', 'on', note]);
  expect(spec.defaultBackend).toEqual({ service: { name: 'fallback', port: { number: 80 } } });
  expect(spec.rules[0].http.paths[0]).toEqual({
    path: '/api',
    pathType: 'ImplementationSpecific',
    backend: { service: { name: 'api', port: { name: 'http' } } },
  });
  expect(judge({ 'a.yaml': INGRESS }, 21).ids).toEqual([]);
});

test('a dump shows the version that an object was last applied in', () => {
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': '{"apiVersion":"batch/v1beta1","kind":"CronJob"}\n',
  };
  const job = { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'a', uid: 'u', annotations } };
  expect(judge({ 'dump.yaml': stringify(list(job)) }, 25).ids).toEqual(['api-version-removed']);
});

test.for(
  Object.entries({
    YAML: (data) => stringify(data, { indentSeq: false, aliasDuplicateObjects: false }),
    JSON: (data) => JSON.stringify(data, null, 4),
    'JSON on one line': (data) => JSON.stringify(data),
  }),
)('one object is found and cited in a large list of %s', ([, print]) => {
  const filler = { ...deployment('a'), note: 'a "quoted" \\ {[ text '.repeat(200) };
  const text = print(
    list(...Array(40).fill(filler), deployment('registry.k8s.io/dns/k8s-dns-kube-dns:1.23.1'), filler),
  );
  expect(judge({ dump: text })).toMatchObject({
    status: 'healthy',
    ids: ['kube-dns-deprecated'],
    lines: [expect.stringContaining('k8s-dns')],
  });
});

test.for([
  ['registry.k8s.io/coredns/coredns:v1.12.1', []],
  ['registry.k8s.io/dns/k8s-dns-node-cache:1.23.1', []],
  ['nginx/nginx-ingress:0.9.0', []],
  ['quay.io/jetstack/cert-manager-controller:v1.4.0', ['addon-incompatible']],
  ['registry.k8s.io/ingress-nginx/controller:v1.15.0@sha256:0a', []],
  ['registry.k8s.io/ingress-nginx/controller:v1.9.4@sha256:0a', ['addon-incompatible']],
  ['eclipse-temurin:11.0.15_10-jre', ['cgroup-v2-workload-risk']],
  ['eclipse-temurin:8-jre', []],
  ['eclipse-temurin:17', []],
  ['node:18-alpine', ['cgroup-v2-workload-risk']],
  ['node:22', []],
  ['calico/node:3.26.1', []],
])('the image %s', ([image, ids]) => expect(judge({ 'a.yaml': stringify(deployment(image)) }, 35).ids).toEqual(ids));

test.for<[string, unknown[], boolean]>([
  ['maxUnavailable: 0', [budget({ maxUnavailable: 0 })], true],
  ['100%', [budget({ minAvailable: '100%' })], true],
  ['a percentage that rounds up to all', [budget({ minAvailable: '80%' }), deployment('a', { replicas: 3 })], true],
  ['a replica to spare', [budget({ minAvailable: 2 }), deployment('a', { replicas: 3 })], false],
  ['unknown replicas', [budget({ minAvailable: 2 })], false],
  ['a status that allows none', [budget({ minAvailable: 1 }, { disruptionsAllowed: 0, expectedPods: 1 })], true],
  ['a status without pods', [budget({ maxUnavailable: 0 }, { disruptionsAllowed: 0, expectedPods: 0 })], false],
])('a budget with %s', ([, items, blocks]) =>
  expect(judge({ 'a.json': JSON.stringify(list(...items), null, 2) }).ids).toEqual(blocks ? ['pdb-blocks-drain'] : []),
);

test('a kubelet that the target would leave too far behind is named', () => {
  const node = (name, kubeletVersion) => ({
    kind: 'Node',
    metadata: { name },
    status: { nodeInfo: { kubeletVersion } },
  });
  const { findings } = judge({ 'nodes.yaml': stringify(list(node('old', 'v1.31.4'), node('new', 'v1.32.0'))) }, 35);
  expect(findings.map(({ summary }) => summary)).toEqual([expect.stringContaining('kubelet of old will')]);
});
