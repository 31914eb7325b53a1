import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reportOf } from '../../src/report/report.ts';
import { diagnose, JOURNALS, layOut, roles } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';
import { k3s, kubelet, rootCauseOf } from '../support/pasted.ts';

const API_SERVER = '/etc/kubernetes/manifests/kube-apiserver.yaml';
const MANIFEST = readFileSync(join(JOURNALS, 'healthy/root', API_SERVER), 'utf8');
const withArguments = (...lines) => MANIFEST.replace('    - kube-apiserver\n', `$&${lines.join('\n')}\n`);
const withFiles = (files) => layOut({ base: 'healthy', files });
const etcd = (message, level = 'info') => `{"level":"${level}","ts":"2026-03-03T04:10:01.000Z","msg":"${message}"}`;
const container = (message) =>
  `E0303 04:10:01.000000       1 run.go:72] "command failed" err=${JSON.stringify(message)}`;
const ELECTION = etcd('4be1 is starting a new election at term 7');
const BOLT = 'panic: freepages: failed to get all reachable pages (page 7: multiple references)';

test.for([
  ['control-plane-flag-invalid', 'Error: unknown flag: --insecure-port'],
  ['control-plane-flag-invalid', '$ kubectl logs kube-scheduler-cp1 -n kube-system\nError: unknown flag: --profilng'],
  ['control-plane-flag-invalid', container('unrecognized feature gate: TTLAfterFinished')],
  ['control-plane-flag-invalid', container('enable-admission-plugins plugin "PodSecurityPolicy" is unknown')],
  [
    'control-plane-flag-invalid',
    'Error: invalid argument "A=true" for "--feature-gates" flag: unrecognized feature gate: A',
  ],
  [
    'control-plane-flag-invalid',
    'Error: [service-account-issuer is a required flag, --service-account-signing-key-file and --service-account-issuer are required flags]',
  ],
  ['control-plane-flag-invalid', 'flag provided but not defined: -enable-v2\nUsage:\n\n  etcd [flags]'],
  ['control-plane-flag-invalid', k3s('apiserver exited: unknown flag: --insecure-port', 'fatal')],
  ['control-plane-flag-invalid', 'unknown flag: --root-ca\nUsage of kube-controller-manager:'],
  ['etcd-data-corrupt', `2026-03-03T04:10:01.000000000Z stderr F ${BOLT}`],
  ['etcd-data-corrupt', `Mar 03 04:10:01 w2 k3s[812]: ${BOLT}`],
  ['etcd-no-space', 'Error from server: etcdserver: mvcc: database space exceeded'],
  ['etcd-no-space', '{"level":"warn","msg":"alarm raised","alarm":"NOSPACE","from":"4be1"}'],
  ['etcd-quorum-lost', [ELECTION, ELECTION, ELECTION].join('\n')],
  ['etcd-quorum-lost', etcd('failed to publish local member to cluster through raft', 'warn')],
  ['etcd-quorum-lost', kubelet('"Failed to update lease" err="etcdserver: no leader"')],
  [
    'etcd-data-corrupt',
    '2026-03-03 04:10:01.000000 C | etcdserver: read wal error (walpb: crc mismatch) and cannot be repaired',
  ],
  [
    'etcd-data-corrupt',
    'panic: tocommit(9) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?',
  ],
  ['etcd-data-corrupt', `${BOLT}\n\ngo.etcd.io/etcd/server/v3/mvcc/backend.newBackend(...)`],
  [
    'etcd-data-corrupt',
    k3s('starting kubernetes: preparing server: creating storage endpoint: database disk image is malformed', 'fatal'),
  ],
  [
    'static-pod-manifest-invalid',
    kubelet(
      `Can't process manifest file "/etc/kubernetes/manifests/a.yaml": invalid pod: [spec.containers[0].image: Required value]`,
    ),
  ],
  [
    'static-pod-duplicate',
    kubelet('"Pod failed validation due to duplicate pod name, ignoring" index=1 pod="default/a-w2" source="file"'),
  ],
])('%s: %s', async ([id, log]) => {
  expect(await rootCauseOf(log)).toBe(id);
});

test.for([
  ["the kubelet's own flag", kubelet('"command failed" err="failed to parse kubelet flag: unknown flag: --log-dir"')],
  ['a mistyped command', '$ helm list --al\nError: unknown flag: --al'],
  ['the election at each start', `${ELECTION}\n${etcd('raft.node: 4be1 elected leader 4be1 at term 8')}`],
  ['one member of three that is down', etcd('prober detected unhealthy status', 'warn')],
  ['one slow write', kubelet('"Failed to update lease" err="etcdserver: request timed out"')],
  ["containerd's database", `Mar 03 04:10:01 w2 containerd[700]: ${BOLT}`],
  [
    'a disarmed alarm',
    `${etcd('message exceeded backend quota; raising alarm', 'warn')}\n${etcd('alarm disarmed', 'warn')}`,
  ],
  [
    'a note in the manifests folder',
    kubelet(
      `"Could not process manifest file" err="/etc/kubernetes/manifests/notes.txt: couldn't parse as pod(Object 'Kind' is missing in 'null'), please check config file" path="/etc/kubernetes/manifests/notes.txt"`,
    ),
  ],
  [
    'a manifest that is being written',
    kubelet(
      `"Unable to process watch event" err="can't process config file \\"/etc/kubernetes/manifests/a.yaml\\": /etc/kubernetes/manifests/a.yaml: couldn't parse as pod(Object 'Kind' is missing in 'null'), please check config file"`,
    ),
  ],
])('%s is not blamed', async ([, log]) => {
  expect((await rootCauseOf(log)) ?? '').not.toMatch(/control-plane|etcd|static-pod/);
});

test('a removed gate leaves its list, and a renamed flag keeps its value', async () => {
  const laidOut = withFiles({
    [API_SERVER]: withArguments(
      '    - --feature-gates=TTLAfterFinished=true,AllBeta=true',
      '    - --service-account-api-audiences=a',
    ),
  });
  const verdict = await diagnose(laidOut);
  fileFix(verdict.findings[0].assessment.fixes[0], verdict.node, laidOut.root).apply();
  expect(readFileSync(laidOut.locate(API_SERVER), 'utf8')).toBe(
    withArguments('    - --feature-gates=AllBeta=true', '    - --api-audiences=a'),
  );
});

test('a removed admission plugin is never dropped unasked', async () => {
  const manifest = MANIFEST.replace('=NodeRestriction', '$&,PodSecurityPolicy');
  const [finding] = reportOf(await diagnose(withFiles({ [API_SERVER]: manifest }))).findings;
  expect([finding.id, finding.fixes[0].risk]).toEqual(['control-plane-flag-invalid', 'manual']);
});

test.for([
  ['a number among the arguments', withArguments('    - 4'), 'root-cause'],
  ['an argument with a colon and a space', withArguments('    - --v: 4'), 'root-cause'],
  ['an item that is indented too little', withArguments('   - --v=4'), 'root-cause'],
  ['another kind', MANIFEST.replace('kind: Pod', 'kind: Deployment'), 'root-cause'],
  [
    'a flow list that only YAML 1.2 refuses',
    MANIFEST.replace('    image: ', '    args: [\n  "--v=4"\n  ]\n$&'),
    undefined,
  ],
  ['Windows line endings', MANIFEST.replaceAll('\n', '\r\n'), undefined],
])('a manifest with %s', async ([, manifest, role]) => {
  expect(roles(await diagnose(withFiles({ [API_SERVER]: manifest })))['static-pod-manifest-invalid']).toBe(role);
});

test('a copy that says the same is only advice', async () => {
  const verdict = await diagnose(withFiles({ [`${API_SERVER}.bak`]: `# before the upgrade\n${MANIFEST}` }));
  expect([verdict.status, roles(verdict)['static-pod-duplicate']]).toEqual(['healthy', 'advisory']);
});
