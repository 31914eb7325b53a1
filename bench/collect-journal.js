// Writes a binary journal from recorded lines: node bench/collect-journal.js FILE HEALTHY_REPEATS CRASHES
// Two boots. The first is the recorded healthy one. In the second the kubelet works, logs the last of those lines
// again and again, and then refuses cgroup v1 every ten seconds. Needs systemd-journal-remote (JOURNAL_REMOTE).
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';

const [file, repeats, crashes] = process.argv.slice(2);
const recorded = (name) =>
  [
    ...readFileSync(new URL(`../test/journals/${name}/journal.txt`, import.meta.url), 'utf8').matchAll(
      /^\d\S+ \S+ ([^\s[:]+)(?:\[(\d+)\])?: (.*)/gm,
    ),
  ].map(([, program, pid, message]) => ({ program, pid, message }));
const healthy = recorded('healthy');
const broken = recorded('cgroup-v1-refused');
const restarts = broken.flatMap(({ message }, index) => (message.includes('Scheduled restart job') ? index : []));
const crash = broken.slice(restarts.at(-2), restarts.at(-1));
const chatter = healthy.filter(({ program }) => program === 'containerd').slice(-10);

let time = Date.parse('2026-03-01T00:00:00Z') * 1000;
function entries(boot, lines, seconds, restart) {
  const text = lines.map(({ program, pid, message }) => {
    time += Math.round((seconds * 1e6) / lines.length);
    const unit = /(kubelet|containerd)\.service/.exec(message)?.[0];
    const counted = restart && message.includes('restart counter');
    return [
      `__REALTIME_TIMESTAMP=${time}\n__MONOTONIC_TIMESTAMP=${time % 1e14}\n_BOOT_ID=${boot.repeat(32)}`,
      `_HOSTNAME=node1\nSYSLOG_IDENTIFIER=${program}${pid ? `\n_PID=${pid}` : ''}`,
      program === 'kernel'
        ? '_TRANSPORT=kernel'
        : `_SYSTEMD_UNIT=${program === 'systemd' ? 'init.scope' : `${program}.service`}`,
      ...(program === 'systemd' && unit ? [`UNIT=${unit}`] : []),
      ...(counted ? [`N_RESTARTS=${restart}`] : []),
      `MESSAGE=${counted ? message.replace(/\d+\.$/, `${restart}.`) : message}\n\n`,
    ].join('\n');
  });
  return text.join('');
}

function* journal() {
  yield entries('a', healthy, 60);
  yield entries('b', healthy, 60);
  yield entries('b', [{ program: 'sshd', pid: 9, message: 'Server listening on :: port 22.' }], 1);
  for (let count = 0; count < repeats; count++) yield entries('b', chatter, 10);
  for (let count = 1; count <= crashes; count++) yield entries('b', crash, 10, count);
}

const program = process.env.JOURNAL_REMOTE ?? '/lib/systemd/systemd-journal-remote';
const writer = spawn(program, [`--output=${file}`, '-'], { stdio: ['pipe', 'inherit', 'inherit'] });
Readable.from(journal()).pipe(writer.stdin);
[process.exitCode] = await once(writer, 'exit');
