import { expect, test } from 'vitest';
import { parseLine } from '../../src/logs/parse-line.ts';
import { secondsBetween } from '../../src/logs/stamp.ts';

const UTC = 'utc 2027-01-02T09:05:24.803Z';
const LOCAL = 'local 2000-01-02T09:05:24.000Z';
const UPTIME = 'uptime 1970-01-01T00:02:03.456Z';
const KLOG = 'E0102 09:05:24.803914    1033 run.go:72] "command failed" err="no"';
const QUOTED = JSON.stringify(KLOG);

function summary(line) {
  const { stamp, component, message } = parseLine(line);
  return [stamp && `${stamp.clock} ${new Date(stamp.milliseconds).toISOString()}`, component, message];
}

test.for([
  ['Jan  2 09:05:24 node1 kubelet: words', LOCAL, 'kubelet'],
  ['<30>Jan  2 09:05:24 node1 kubelet[1]: words', LOCAL, 'kubelet'],
  ['Jan 02 09:05:24 kubelet[1]: words', LOCAL, 'kubelet'],
  ['Jan 02 09:05:24 node1 cron[1]: words', LOCAL, 'other'],
  ['2027-01-02T10:05:24.803914+01:00 node1 containerd[1]: words', UTC, 'runtime'],
  ['<30>1 2027-01-02T09:05:24.803914Z node1 kubelet 1033 - - words', UTC, 'kubelet'],
  ['<6>1 2027-01-02T04:05:24.803-05:00 node1 kernel - - [meta x="1"] words', UTC, 'kernel'],
  ['2027-01-02T09:05:24.803Z microk8s.daemon-kubelite[1]: words', UTC, 'kubelet'],
  ['Sa 2027-01-02 09:05:24 CET node1 kubelet.service[1]: words', LOCAL, 'kubelet'],
  ['Sat 2027-01-02 12:05:24.803 +03 node1 kubelet[1]: words', UTC, 'kubelet'],
  ['[  123.456789 <    0.000012>] node1 kubelet[1]: words', UPTIME, 'kubelet'],
  ['2027-01-02T09:05:24.803914000Z stderr F words', UTC, undefined],
  ['{"log":"words\\n","stream":"stderr","time":"2027-01-02T09:05:24.803914Z"}', UTC, undefined],
  ['\x1e{"__REALTIME_TIMESTAMP":"1798880724803914","_COMM":"kubelet","MESSAGE":"words"}', UTC, 'kubelet'],
  ['data: {"__REALTIME_TIMESTAMP":"1798880724803914","_COMM":"kubelet","MESSAGE":"words', UTC, 'kubelet'],
  ['kubelet[1]: words', undefined, 'kubelet'],
  ['[  123.456789] words', UPTIME, 'kernel'],
  ['[  123.456789][ T1033] words', UPTIME, 'kernel'],
  ['<4>[  123.456789] words', UPTIME, 'kernel'],
  ['kern  :warn  : [  123.456789] words', UPTIME, 'kernel'],
  ['4,1033,123456789,-;words', UPTIME, 'kernel'],
  ['[Sat Jan  2 09:05:24 2027] words', LOCAL, 'kernel'],
  ['2027-01-02T09:05:24,803914+00:00 words', UTC, 'kernel'],
  ['[Jan 2 09:05] words', undefined, 'kernel'],
  ['[  +0.000123] words', undefined, 'kernel'],
  ['10.5.0.2: kern: warning: [2027-01-02T09:05:24.803914Z]: words', UTC, 'kernel'],
  ['Jan  2 09:05:24 node1 kernel: [  123.456789] words', LOCAL, 'kernel'],
])('the prefix of %s', ([line, stamp, component]) => {
  expect(summary(line)).toEqual([stamp, component, 'words']);
});

test.for([
  [KLOG, 'local 2000-01-02T09:05:24.803Z', undefined],
  ['time="2027-01-02T09:05:24.803914Z" level=info msg="words"', UTC, undefined],
  ['{"level":"warn","ts":"2027-01-02T09:05:24.803Z","msg":"words"}', UTC, undefined],
  ['2027-01-02 09:05:24.000000 W | etcdserver: words', LOCAL, undefined],
  ['type=AVC msg=audit(1798880724.803:402): avc:  denied', UTC, 'kernel'],
  ['error execution phase preflight: words', undefined, undefined],
])('%s is all message', ([line, stamp, component]) => {
  expect(summary(line)).toEqual([stamp, component, line]);
});

test('words with a colon are no sender', () => {
  expect(summary('2027-01-02T09:05:24.803Z error opening: x')).toEqual([UTC, undefined, 'error opening: x']);
  expect(summary('[  123.456789] EXT4-fs error: x')).toEqual([UPTIME, 'kernel', 'EXT4-fs error: x']);
  expect(summary('[  123.456789] runc[12]: segfault')).toEqual([UPTIME, 'kernel', 'runc[12]: segfault']);
});

test('klog reads the same inside logrus and as JSON', () => {
  expect(parseLine(`time="2027-01-02 09:05:24" level=info msg=${QUOTED} component=kubelet`).message).toBe(
    `${KLOG} component=kubelet`,
  );
  const json = '{"ts":1798880724803.914,"caller":"app/run.go:72","msg":"command failed","err":"no"}';
  expect(summary(json)).toEqual([UTC, undefined, KLOG.replace('803914    1033', '803000       0')]);
  expect(parseLine('{"ts":1.798880724803e+12,"msg":"m","v":0,"pod":{"name":"a","namespace":"b"}}').message).toMatch(
    /^I0102 .*\] "m" pod="b\/a"$/,
  );
});

test.for([
  'Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez',
  'janv. févr. mars avril mai juin juil. août sept. oct. nov. déc.',
  'ene feb mar abr may jun jul ago sep oct nov dic',
  'gen feb mar apr mag giu lug ago set ott nov dic',
  'jan fev mar abr mai jun jul ago set out nov dez',
  'jan feb mrt apr mei jun jul aug sep okt nov dec',
  'sty lut mar kwi maj cze lip sie wrz paź lis gru',
  'led úno bře dub kvě čen čec srp zář říj lis pro',
  'Oca Şub Mar Nis May Haz Tem Ağu Eyl Eki Kas Ara',
  'tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu',
  'янв фев мар апр мая июн июл авг сен окт ноя дек',
  '1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月',
])('the months %s', (names) => {
  const months = names.split(' ').map((name) => parseLine(`${name} 02 09:05:24 n kubelet[1]: x`).stamp.milliseconds);
  expect(months.map((time) => new Date(time).getUTCMonth())).toEqual([...Array(12).keys()]);
});

test.for([
  '$ grep x',
  '# grep x',
  'root@node1:/var/log# grep x',
  '[root@node1 ~]# grep x',
  '(venv) ops@laptop ~ % grep x',
  'node1:~ # grep x',
  'core@node1 ~ $ grep x',
  'sh-5.1# grep x',
  'PS C:\\Users\\ops> grep x',
  '░░ The unit kubelet.service has entered the failed state.',
])('%s is no evidence', (line) => {
  expect(parseLine(line).message).toBe('');
});

test("a stamp in the node's zone can be compared with one that has none, across the new year too", () => {
  const klog = parseLine('E0101 00:00:10.000000 1 run.go:72] x').stamp;
  const journal = (zone) => parseLine(`2026-12-31T23:59:50${zone} node1 rke2[1]: x`).stamp;
  expect([secondsBetween(journal('+0200'), klog), secondsBetween(klog, journal('+00:00'))]).toEqual([20, -20]);
  expect(secondsBetween(journal('Z'), klog)).toBeUndefined();
});

test('a deeply nested JSON line stays as it is', () => {
  const line = `{"ts":1798880724803.9,"msg":"command failed","x":${'['.repeat(30_000)}${']'.repeat(30_000)}}`;
  expect(parseLine(line).message).toBe(line);
});
