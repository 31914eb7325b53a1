import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadNode } from '../../src/cli/evidence.ts';
import { loadTimeline } from '../../src/cli/timeline.ts';
import { packageChangeOf } from '../../src/node/maintenance.ts';
import { parseTime } from '../../src/verdict/timeline/time.ts';
import { verdictAt } from '../../src/verdict/timeline/verdict-at.ts';
import { verdictOf } from '../../src/verdict/verdict.ts';
import { CASES, layOut, roles } from '../support/cases.ts';
import { INCIDENT, Journal, logs, replay, spans } from './support.ts';

describe('the lab incident', () => {
  test('has an end for the second fault too, where the node recovered from it', async () => {
    expect(spans(await replay([join(import.meta.dirname, 'incident/recovered.tar.gz')]))).toEqual([
      'kubelet-flag-unknown 2027-01-02T10:30:27 2027-01-02T10:31:44',
      'cni-config-missing 2027-01-02T10:32:45 2027-01-02T10:33:22',
    ]);
  });

  test('has its two faults, their suspects, the wrong attempt and the cure', async () => {
    const found = await replay(INCIDENT);
    expect(spans(found)).toEqual([
      'kubelet-flag-unknown 2027-01-02T10:30:26 2027-01-02T10:32:01',
      'cni-config-missing 2027-01-02T10:32:57 open',
    ]);
    expect(found.episodes).toMatchObject([
      {
        crashes: 8,
        suspect: { text: '/var/lib/kubelet/kubeadm-flags.env was written' },
        lastChangeBeforeEnd: { kind: 'fix' },
      },
      { suspect: { text: 'Package kubernetes-cni installed at 1.7.1-1.1' }, recovered: null },
    ]);
    expect(found.events.filter(({ time }) => time.includes('T10:30:4')).map(({ text }) => text)).toEqual([
      '/var/lib/kubelet/config.yaml was written',
      'The runtime was restarted on request',
      'The kubelet was restarted on request',
    ]);
    expect(found.differences).toMatchObject([{ subject: '/var/lib/kubelet/kubeadm-flags.env', change: 'changed' }]);
  });

  test('is told the same by the later bundle alone', async () => {
    expect(spans(await replay([INCIDENT[1]]))).toEqual(spans(await replay(INCIDENT)));
  });

  test('at a past moment, no later file counts', async () => {
    const at = async (bundle, time) => verdictAt(await loadTimeline([bundle], {}), parseTime(time)!);
    const [during, after] = INCIDENT;
    expect((await at(during, '10:29:50')).status).toBe('healthy');
    expect(roles(await at(after, '10:31'))).toEqual({ 'kubelet-flag-unknown': 'root-cause' });
    // It was moved back later, with its old time.
    const { node, findings } = await at(after, '2027-01-02 11:33:20 +01:00');
    expect(findings[0].cause.id).toBe('cni-config-missing');
    expect(node.files.read('/etc/cni/net.d/10-bridge.conflist')).toBeUndefined();
    expect(node.files.read('/var/lib/kubelet/config.yaml')).toBeDefined();
  });
});

test('restarts, a reboot and an upgrade are events, and no episodes', async () => {
  const log = new Journal('2027-01-02T10:00:00Z').say('boot').works().say('stopped').works();
  log.say('stopped').wait(4).say('systemd[1]: Stopped containerd.service - containerd container runtime.');
  log.wait(120).say('boot', 'started', 'upgraded', 'registered');
  const { episodes, events } = await replay(logs({ journal: log.lines }));
  expect(episodes).toEqual([]);
  expect(events.map(({ kind }) => kind)).toEqual(['boot', 'restart', 'boot', 'version']);
});

test('a kubelet that stays stopped is an episode', async () => {
  const log = new Journal('2027-01-02T10:00:00Z').works().say('stopped').wait(599).works();
  expect(spans(await replay(logs({ journal: log.lines })))).toEqual([
    'kubelet-not-running 2027-01-02T10:01:00 2027-01-02T10:11:00',
  ]);
});

test('long crash loops are thinned, and keep their edges, counts and manual restarts', async () => {
  const log = new Journal('2027-01-02T00:00:00Z').works().loop('swap', 2400).loop('swap', 2400);
  log.loop('flag', 1200).works().loop('swap', 1200).works();
  const paths = logs({ journal: log.lines });
  const found = await replay(paths);
  expect(spans(found)).toEqual([
    // The flag stops the kubelet earlier, so nothing shows that swap is off until a run gets past both.
    'swap-enabled 2027-01-02T00:01:03 2027-01-03T01:01:00',
    'kubelet-flag-unknown 2027-01-02T20:01:03 2027-01-03T01:01:00',
    'swap-enabled 2027-01-03T01:02:03 2027-01-03T06:02:00',
  ]);
  expect(found.episodes.map(({ crashes }) => crashes)).toEqual([4800, 1200, 1200]);
  expect(found.events.map(({ time }) => time.slice(11, 19))).toContain('10:01:02');
  const timeline = await loadTimeline(paths, {});
  expect(timeline.passages[0].cells().length).toBeLessThan(2000);
  const causeAt = (time) => verdictAt(timeline, parseTime(time)!).findings[0].cause.id;
  expect(['Jan 2 15:00', 'Jan 2 23:00', '03:00'].map(causeAt)).toEqual([
    'swap-enabled',
    'kubelet-flag-unknown',
    'swap-enabled',
  ]);
});

test('at its end, the timeline of a case has the root cause that diagnose finds', async () => {
  const gist = ({ status, findings }) => (status === 'broken' ? findings[0].cause.id : status);
  const found: Record<string, Record<string, string>> = { timeline: {}, diagnose: {} };
  for (const one of CASES.filter((_, index) => index % 8 === 0)) {
    const { root, evidence } = layOut(one);
    const timeline = await loadTimeline([evidence], { root }).catch((error) => {
      expect(error.message).toContain('has a time');
    });
    if (!timeline) continue;
    found.timeline[one.name] = gist(verdictOf(timeline.nodeAt(timeline.end)));
    found.diagnose[one.name] = gist(verdictOf(await loadNode([evidence], { root })));
  }
  expect(Object.keys(found.timeline).length).toBeGreaterThan(CASES.length / 16);
  expect(found.timeline).toEqual(found.diagnose);
});

test.each([
  ['2027-01-02 10:32:56 upgrade kubelet:amd64 1.34.3-1.1 1.35.0-1.1', 'kubelet went from 1.34.3-1.1 to 1.35.0-1.1'],
  [
    '2027-01-02T10:32:56+0000 SUBDEBUG Upgrade: kubelet-1.35.0-150500.1.1.x86_64',
    'kubelet upgraded to 1.35.0-150500.1.1',
  ],
  ['Jan 02 10:32:56 Updated: 3:docker-ce-24.0.7-1.el7.x86_64', 'docker-ce upgraded to 24.0.7-1.el7'],
  ['2027-01-02T10:32:56+0000 SUBDEBUG Installed: kernel-5.14.0-427.el9.x86_64', 'kernel installed at 5.14.0-427.el9'],
  ['2027-01-02T10:32:56+0000 SUBDEBUG Upgraded: kubelet-1.34.3-150500.1.1.x86_64', undefined],
  ['2027-01-02 10:32:56 upgrade vim:amd64 2:9.0-1 2:9.0-2', undefined],
])('the package line %s', (line, expected) => {
  const change = packageChangeOf(line);
  expect(change && `${change.name} ${change.what}`).toBe(expected);
});
