/** Examines the nodes side by side, and prints them in the order given. */
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { rowOf, tableOf, type FleetReport, type Row } from '../../report/fleet.ts';
import { EXIT_CODES, jsonOf, paint, tell } from '../output.ts';
import { examine } from './examine.ts';
import type { Subject } from './subjects.ts';
import { Workers } from './workers.ts';

export interface SurveyOptions {
  target?: number;
  /** Hosts at once. */
  parallel: number;
  json?: boolean;
}

const MAX_WORKERS = 8;
/** Fewer do not repay a worker's start. */
const BUNDLES_A_WORKER = 16;
/** Reports that may wait in memory for a slow node before them. */
const MAX_AHEAD = 256;
const PROGRESS_MILLISECONDS = 2000;

export async function survey(subjects: Subject[], { target, parallel, json }: SurveyOptions): Promise<void> {
  const bundles = subjects.filter(isForWorker).length;
  const processes = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(bundles / BUNDLES_A_WORKER) || 1);
  const workers = new Workers();
  const limits = { host: pLimit(parallel), input: pLimit(processes) };
  const pending: Promise<FleetReport[]>[] = [];
  const rows: Row[] = [];
  let done = 0;
  const timer = setInterval(() => tell(`${done} of ${subjects.length} done`), PROGRESS_MILLISECONDS);
  // Stands if the reader of the output leaves early.
  process.exitCode = EXIT_CODES.inconclusive;

  const takeFirst = async (): Promise<void> => {
    for (const report of (await pending.shift()) ?? []) {
      if (json) await write(`${rows.length ? ',' : ''}\n${jsonOf(report).replace(/^/gm, '    ')}`);
      rows.push(rowOf(report));
    }
  };
  if (json) await write('{\n  "schemaVersion": 1,\n  "nodes": [');
  for (const subject of subjects) {
    const run = (): Promise<FleetReport[]> =>
      processes > 1 && isForWorker(subject) ? workers.examine(subject, target) : examine(subject, target);
    pending.push(limits[subject.kind](run).finally(() => done++));
    if (pending.length > MAX_AHEAD) await takeFirst();
  }
  while (pending.length) await takeFirst();
  clearInterval(timer);
  workers.end();

  const worst = (['broken', 'inconclusive'] as const).find((status) => rows.some((row) => row.status === status));
  process.exitCode = EXIT_CODES[worst ?? 'healthy'];
  await write(json ? '\n  ]\n}\n' : tableOf(rows, target, paint()));
}

/** A pipe is open in this process alone. */
function isForWorker({ kind, source }: Subject): boolean {
  return kind === 'input' && !/^(?:-$|\/dev\/(?:fd|stdin)|\/proc\/self\/)/.test(source);
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}
