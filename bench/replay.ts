/** Times `replay --html` beside `diagnose` and prints the table of docs/replay.md. `npm run bench:replay -- MEGABYTES`. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeJournal } from './journals.ts';

const EXECUTABLE =
  process.env.NOTREADY_BIN ?? join(import.meta.dirname, '../release', `notready-linux-${process.arch}`);
const SIZE = process.argv[2] ? Number(process.argv[2]) * 1e6 : 2 ** 30;
const RUNS = 3;

const folder = mkdtempSync(join(tmpdir(), 'notready-bench-'));
const [log, page, figures] = ['journal.txt', 'page.html', 'time'].map((name) => join(folder, name)) as [
  string,
  string,
  string,
];

/** The least wall time, CPU time and peak memory of some runs. */
function measure(args: string[], expected: string): number[] {
  const runs = Array.from({ length: RUNS }, () => {
    rmSync(page, { force: true });
    const run = spawnSync('time', ['-f', '%e %U %S %M', '-o', figures, EXECUTABLE, ...args, '--json', log], {
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    if (run.status === 2 || !run.stdout?.includes(expected))
      throw new Error(`${args[0]}: ${run.error?.message ?? run.stderr}`);
    const [wall = 0, user = 0, system = 0, kibibytes = 0] = (
      readFileSync(figures, 'utf8').trim().split('\n').at(-1) ?? ''
    )
      .split(' ')
      .map(Number);
    return [wall, user + system, (kibibytes * 1024) / 1e6];
  });
  return [0, 1, 2].map((index) => Math.min(...runs.map((run) => run[index] ?? 0)));
}

try {
  console.log(
    '| Journal | `diagnose`, s | `replay --html`, s | Ratio | Ratio of CPU | Memory, MB | Page, MB |\n|---|--:|--:|--:|--:|--:|--:|',
  );
  for (const workload of ['quiet', 'crash loop', 'pod churn'] as const) {
    writeJournal(log, workload, 'text', SIZE);
    const expected = workload === 'crash loop' ? 'swap-enabled' : '"status"';
    const [floor = 0, floorCpu = 0] = measure(['diagnose'], expected);
    const [wall = 0, cpu = 0, memory = 0] = measure(['replay', '--html', page], expected);
    const cells = [floor, wall, wall / floor, cpu / floorCpu].map((figure) => figure.toFixed(2));
    console.log(`| ${[workload, ...cells, memory.toFixed(0), (statSync(page).size / 1e6).toFixed(2)].join(' | ')} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
