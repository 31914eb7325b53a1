import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { apiReferences } from '../../src/node/api-references.ts';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, layOut } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';

const PATH = '/etc/kubernetes/manifests/agent.yaml';
const OFFENDER = `apiVersion: v1
kind: Pod
metadata:
  name: agent
spec:
  serviceAccount: agent
  imagePullSecrets:
  - name: pull
  initContainers:
  - name: init
    image: agent
    envFrom:
    - configMapRef: {name: settings, optional: true}
  containers:
  - name: agent
    image: agent
    env:
    - name: PLAIN
      value: kept
    - name: TARGET
      valueFrom:
        secretKeyRef:
          name: backup
          key: target
    volumeMounts:
    - {name: certs, mountPath: /certs}
  volumes:
  - name: certs
    secret:
      secretName: certs
  - name: unused
    projected:
      sources:
      - serviceAccountToken: {path: token}
`;
const HARMLESS = `apiVersion: v1
kind: Pod
metadata: {name: agent}
spec:
  # serviceAccountName: agent
  serviceAccountName: ""
  priorityClassName: system-node-critical
  containers:
  - name: agent
    image: agent
    args: [--secretKeyRef=configMap]
    env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
  volumes:
  - {name: a, nfs: {server: files, path: /}}
  - {name: b, projected: {sources: [{downwardAPI: {items: []}}]}}
  - {name: c, iscsi: {targetPortal: files, iqn: a, lun: 0}}
`;

const on = (version, files) =>
  layOut({ base: 'healthy', files: { 'commands/kubelet-version.txt': `Kubernetes v${version}\n`, ...files } });
const report = async (version, files) => reportOf(await diagnose(on(version, files)));

test('every offending field is cited with its line', async () => {
  const { evidence } = (await report('1.35.0', { [PATH]: OFFENDER })).findings[0];
  expect(evidence.map(({ line }) => line).sort((a, b) => a - b)).toEqual([6, 8, 13, 22, 29, 34]);
  expect(new Set(evidence.map(({ source }) => source))).toEqual(new Set([PATH]));
});

test('comments, allowed volumes, dot files and subfolders raise no alarm', async () => {
  const files = {
    [PATH]: HARMLESS,
    '/etc/kubernetes/manifests/.agent.yaml': OFFENDER,
    '/etc/kubernetes/manifests/old/agent.yaml': OFFENDER,
  };
  expect(await report('1.34.3', files)).toMatchObject({ status: 'healthy', findings: [] });
});

test.for([
  ['1.33.4', false, 'healthy'],
  ['1.35.0', true, 'healthy'],
  ['1.35.0', false, 'broken'],
] as const)('%s, gate off: %s, is %s', async ([version, gateOff, status]) => {
  const flags = gateOff
    ? { '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--feature-gates=PreventStaticPodAPIReferences=false\n' }
    : {};
  expect((await report(version, { [PATH]: OFFENDER, ...flags })).status).toBe(status);
});

test.for([
  ['1.34.3', true],
  ['1.36.1', true],
  ['1.37.0', false],
] as const)('on %s the gate is offered: %s', async ([version, offered]) => {
  const { fixes } = (await report(version, { [PATH]: OFFENDER })).findings[0];
  expect(JSON.stringify(fixes).includes('PreventStaticPodAPIReferences')).toBe(offered);
});

test('the rewritten manifest names no API object, and takes its data from host files', async () => {
  const laidOut = on('1.37.0', { [PATH]: OFFENDER });
  const { node, findings } = await diagnose(laidOut);
  fileFix(findings[0].assessment.fixes[0], node, laidOut.root).apply();
  const pod = parse(readFileSync(laidOut.locate(PATH), 'utf8'));
  expect(apiReferences(pod)).toEqual([]);
  expect(pod.spec.containers[0].env).toEqual([{ name: 'PLAIN', value: 'kept' }]);
  expect(pod.spec.containers[0].volumeMounts.map(({ name }) => name)).toEqual(['certs', 'pod-data']);
  expect(pod.spec.volumes.map(({ name, hostPath }) => [name, hostPath.path])).toEqual([
    ['certs', '/etc/kubernetes/static-pod-data/agent/certs'],
    ['pod-data', '/etc/kubernetes/static-pod-data/agent/env'],
  ]);
});

test('a service account that both the file and the log show is named once', async () => {
  const refusal = String.raw`E0102 10:32:51.530596    1129 kubelet.go:1915] "Failed creating a mirror pod for" err="pods \"agent-node1\" is forbidden: a mirror pod may not reference service accounts" pod="kube-system/agent-node1"`;
  const { findings } = await diagnose(layOut({ files: { [PATH]: OFFENDER }, journal: `${refusal}\n` }));
  const { summary } = findings.find(({ cause }) => cause.id === 'static-pod-api-reference').assessment;
  expect(summary.match(/service ?account/g)).toHaveLength(1);
});

test.for([`\`\`\`yaml\n${HARMLESS}\`\`\`\n`, HARMLESS.replace('kind: ', 'kind:\u00a0')])(
  'a manifest damaged by pasting is not healthy',
  async (text) => {
    expect((await report('1.34.3', { [PATH]: text })).findings[0]).toMatchObject({
      id: 'static-pod-manifest-invalid',
      role: 'root-cause',
    });
  },
);

test('lines that end in a bare CR are read as the kubelet reads them, and never edited', async () => {
  const [finding] = (await report('1.34.3', { [PATH]: OFFENDER.replaceAll('\n', '\r') })).findings;
  expect(finding.id).toBe('static-pod-api-reference');
  expect(finding.fixes[0].commands.join('\n')).toContain('bare CR');
  expect(finding.fixes[0].commands.join('\n')).not.toContain('sed ');
});
