import { expect, test } from 'vitest';
import { parseTime } from '../../src/verdict/timeline/time.ts';
import { iso, Journal, logs, replay, short, spans } from './support.ts';

const START = '2026-12-31T23:58:30Z';
const EXPECTED = ['swap-enabled 2026-12-31T23:59:33 2027-01-01T00:00:30'];
const journal = (stamp = iso) => new Journal(START, stamp).incident().lines;
const berlin = (time) => iso(time + 3_600_000).replace('+0000', '+0100');

test('a crash loop over New Year is one episode', async () => {
  const found = await replay(logs({ journal: journal() }));
  expect(spans(found)).toEqual(EXPECTED);
  expect(found.episodes[0]).toMatchObject({ seconds: 57, crashes: 4, secondsToRecovery: 59 });
  expect(found).toMatchObject({ status: 'healthy', zone: 'UTC', assumptions: [] });
});

test('times are shown in the zone of the log', async () => {
  const found = await replay(logs({ journal: journal(berlin) }));
  expect([spans(found), found.zone]).toEqual([EXPECTED, 'UTC+01:00']);
});

test('without a year, New Year keeps the duration, and the replay says what it lacks', async () => {
  const found = await replay(logs({ journal: journal(short) }));
  expect(found.episodes).toMatchObject([{ seconds: 57 }]);
  expect(found.assumptions.join()).toMatch(/year is unknown.*UTC is assumed/);
});

test('--year and --zone place stamps that lack them', async () => {
  const found = await replay(logs({ journal: journal((time) => short(time - 7_200_000)) }), { year: 2026, zone: -120 });
  expect(spans(found)).toEqual(EXPECTED);
});

test("containerd's own stamp tells the year and the zone", async () => {
  const lines = new Journal(START, (time) => short(time + 19_800_000))
    .say(
      'containerd[300]: time="2026-12-31T23:58:30.000000000Z" level=info msg="containerd successfully booted in 0.4s"',
    )
    .wait(-1)
    .incident().lines;
  const found = await replay(logs({ journal: lines }));
  expect([spans(found), found.zone]).toEqual([EXPECTED, 'UTC+05:30']);
});

test('the end of February takes no extra day in a common year', async () => {
  const found = await replay(logs({ journal: new Journal('2027-02-28T23:58:30Z', short).incident().lines }), {
    year: 2027,
  });
  expect(spans(found)).toEqual(['swap-enabled 2027-02-28T23:59:33 2027-03-01T00:00:30']);
});

const whole = journal();
test.each([
  ['newest first', { a: whole.toReversed() }],
  ['twice', { a: whole, b: whole }],
  ['twice in one file', { a: [...whole, ...whole] }],
  ['twice in two forms', { a: journal(short), b: whole }],
  ['rotated, newer file first', { a: whole.slice(12), b: whole.slice(0, 12) }],
  ['rotated and joined, newer first', { a: [...whole.slice(17), ...whole.slice(0, 17)] }],
])('a journal given %s tells the same story', async (name, files) => {
  const found = await replay(logs(files));
  expect(spans(found)).toEqual(EXPECTED);
  expect(found.events.map(({ kind }) => kind)).not.toContain('clock');
  expect(found.events.filter(({ time }) => time.includes('23:59:32'))).toHaveLength(1);
  expect(found.episodes[0].crashes).toBe(4);
});

test.each([3600, 30 * 86_400])('a clock that is set back by %i s changes neither order nor duration', async (step) => {
  const log = new Journal('2027-03-10T12:00:00Z')
    .works()
    .loop('swap', 4)
    .wait(-10 - step);
  log.say('systemd-journald[176]: Time jumped backwards, rotating.').wait(9).works().loop('flag', 2);
  const { episodes, events, assumptions } = await replay(logs({ journal: log.lines }));
  expect(episodes.map(({ id, end }) => [id, end === null])).toEqual([
    ['swap-enabled', false],
    ['kubelet-flag-unknown', true],
  ]);
  expect(Math.abs(episodes[0].seconds - 57)).toBeLessThanOrEqual(1);
  expect(Date.parse(episodes[0].end!)).toBe(Date.parse('2027-03-10T12:02:00Z') - step * 1000);
  expect(events.filter(({ kind }) => kind === 'clock')).toHaveLength(1);
  expect(assumptions.join()).toContain('set back');
});

test('times since boot keep their durations over a reboot', async () => {
  const uptime = (time) => `[${(time / 1000).toFixed(6).padStart(12)}]`;
  const boots = [0, 1].flatMap(
    (boot) => new Journal('1970-01-01T00:00:00Z', uptime).say('boot').incident(4 + 4 * boot).lines,
  );
  const found = await replay(logs({ journal: boots }));
  expect(found.episodes.map(({ seconds }) => seconds)).toEqual([57, 117]);
  expect(found.zone).toBe('uptime');
});

test.each(['', 'soon', '25:00', '2027-02-30', '2027-13-01 10:00', '5ms', '12'])('%j is no time', (text) => {
  expect(parseTime(text)).toBeUndefined();
});
