/** Examines the nodes side by side, and prints them in the order given. */
import { once } from 'node:events';
import pLimit from 'p-limit';
import { rowOf, tableOf, type FleetReport, type Row } from '../../report/fleet.ts';
import { EXIT_CODES, jsonOf, paint, tell } from '../output.ts';
import { examine } from './examine.ts';
import type { Subject } from './subjects.ts';

export interface SurveyOptions {
  target?: number;
  /** Hosts at once. */
  parallel: number;
  json?: boolean;
}

/** One is unpacked while another is read. */
const BUNDLES_AT_ONCE = 2;
/** Reports that may wait in memory for a slow host before them. */
const MAX_AHEAD = 500;
const PROGRESS_MILLISECONDS = 2000;

export async function survey(subjects: Subject[], { target, parallel, json }: SurveyOptions): Promise<void> {
  const limits = { host: pLimit(parallel), input: pLimit(BUNDLES_AT_ONCE) };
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
    pending.push(limits[subject.kind](() => examine(subject, target).finally(() => done++)));
    if (pending.length > (subject.kind === 'host' ? MAX_AHEAD : 4 * BUNDLES_AT_ONCE)) await takeFirst();
  }
  while (pending.length) await takeFirst();
  clearInterval(timer);

  const worst = (['broken', 'inconclusive'] as const).find((status) => rows.some((row) => row.status === status));
  process.exitCode = EXIT_CODES[worst ?? 'healthy'];
  await write(json ? '\n  ]\n}\n' : tableOf(rows, target, paint()));
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}
