import type { Tally } from '../bundle/redact.ts';
import type { LogReader, Snapshot } from '../bundle/snapshot.ts';
import { nodeOf } from '../node/node.ts';
import { Collection } from './collection.ts';
import { gapsOf } from './gaps.ts';
import type { Host } from './host.ts';
import { journalOf } from './journal.ts';
import { logFile, ownLines } from './log-files.ts';

export interface CollectOptions {
  /** Leave out what was logged before this time, in milliseconds since the epoch. */
  since?: number;
  /** Read long logs through, for a bundle. Otherwise a live node gets its verdict first. */
  thorough?: boolean;
  /** Counts what is redacted from files and commands. Logs are handed on as they are. */
  tally?: Tally;
}

const MIB = 1024 * 1024;
const CONTAINER_LOG_BYTES = MIB / 4;
/** A kubelet or a runtime that logs to a file, or to syslog. */
const NODE_LOG_BYTES = { quick: 16 * MIB, thorough: 1024 * MIB };
const MAX_LOG_FILES = 64;
/** Debian's and Red Hat's; the first that a node has holds it all. */
const SYSLOG_NAMES = ['syslog', 'messages'];

/** Runs the table over a host. What cannot be read is recorded, and stops nothing. */
export async function collect(host: Host, readLog: LogReader, options: CollectOptions = {}): Promise<Snapshot> {
  const collection = new Collection(host, options.tally);
  const { snapshot } = collection;
  const { since, thorough = !host.live } = options;
  const gaps: string[] = [];

  // The files name the units, and take milliseconds. The journal takes longest, so it runs beside the commands.
  await collection.complete(false);
  const journal = journalOf(host, nodeOf(snapshot), { since, thorough, gaps });
  const [journaled] = await Promise.all([readJournal(journal, readLog), collection.complete(true)]);

  const nodeLogBytes = NODE_LOG_BYTES[thorough ? 'thorough' : 'quick'];
  const syslogs = journaled ? new Map<string, number>() : await syslogFiles(collection);
  for (const [path, size] of syslogs) {
    if (size > nodeLogBytes) gaps.push(`${path} is very long: its last ${nodeLogBytes / MIB} MiB were read.`);
    await readLog(ownLines(logFile(host, { path, size, bytes: nodeLogBytes, since }, gaps)));
  }
  for (const path of newestLogs(collection).filter((one) => !syslogs.has(one))) {
    const bytes = /\/(?:pods|containers)\//.test(path) ? CONTAINER_LOG_BYTES : nodeLogBytes;
    await readLog(logFile(host, { path, size: snapshot.files.get(path)?.size ?? 0, bytes, since }, gaps));
  }

  // A copy of chosen files has no programs; a whole disk has.
  const shells = host.live
    ? []
    : await Promise.all(['/bin/sh', '/usr/bin/env'].map((path) => collection.look(path, 'stat')));
  snapshot.complete = host.live || shells.some(({ type }) => type === 'file');
  if (host.live) snapshot.capturedAt = Date.now();
  snapshot.gaps.push(...gaps, ...gapsOf(snapshot, host));
  return snapshot;
}

/** False if it has no entries. */
async function readJournal(journal: AsyncGenerator<Buffer>, readLog: LogReader): Promise<boolean> {
  const first = await journal.next();
  if (first.done) return false;
  async function* chunks(start: Buffer): AsyncGenerator<Buffer> {
    yield start;
    yield* journal;
  }
  await readLog({ name: 'journal.txt', chunks: chunks(first.value) });
  return true;
}

/** The current file and the one rotated before it, oldest first, with their sizes. */
async function syslogFiles(collection: Collection): Promise<Map<string, number>> {
  const { entries = [] } = await collection.look('/var/log', 'list');
  for (const name of SYSLOG_NAMES) {
    const dated = entries.findLast((entry) => new RegExp(String.raw`^${name}-\d{8}$`).test(entry));
    const found = new Map<string, number>();
    for (const path of [`/var/log/${dated ?? `${name}.1`}`, `/var/log/${name}`]) {
      const { type, size } = await collection.look(path, 'stat');
      if (type === 'file' && size) found.set(path, size);
    }
    if (found.size) return found;
  }
  return new Map();
}

function newestLogs({ logs, snapshot }: Collection): string[] {
  const modified = (path: string): number => snapshot.files.get(path)?.modified ?? 0;
  const newest = [...logs].sort().sort((a, b) => modified(b) - modified(a));
  if (newest.length > MAX_LOG_FILES)
    snapshot.gaps.push(`Of ${newest.length} log files, the newest ${MAX_LOG_FILES} were read.`);
  return newest.slice(0, MAX_LOG_FILES).sort();
}
