import { redactBytes } from '../bundle/redact.ts';
import { emptySnapshot, type FileRecord, type LogReader, type Snapshot } from '../bundle/snapshot.ts';
import { nodeOf } from '../node/node.ts';
import { expandPattern } from './expand.ts';
import type { Depth, Host } from './host.ts';
import { journalOf } from './journal.ts';
import { PROBES } from './table.ts';

const TAIL_BYTES = 256 * 1024;

/** Runs the table over a host until it asks for nothing new. What cannot be read is recorded, and stops nothing. */
export async function collect(host: Host, readLog: LogReader): Promise<Snapshot> {
  const collection = new Collection(host);
  const { snapshot } = collection;
  while (await collection.round());
  const shells = await Promise.all(['/bin/sh', '/usr/bin/env'].map((path) => host.inspect(path, 'stat')));
  // A copy of chosen files has no programs; a whole disk has.
  snapshot.complete = host.live || shells.some(({ type }) => type === 'file');
  await readLog({ name: 'journal.txt', chunks: journalOf(host, nodeOf(snapshot)) });
  for (const path of [...collection.logs].sort()) {
    const tail = await host.tail(path, TAIL_BYTES);
    if (tail) await readLog({ name: path, chunks: [tail] });
    else snapshot.gaps.push(`${path} could not be read.`);
  }
  if (host.live) snapshot.capturedAt = Date.now();
  snapshot.gaps.push(...unreadable(snapshot, host));
  return snapshot;
}

class Collection {
  readonly snapshot = emptySnapshot();
  readonly logs = new Set<string>();
  private readonly asked = new Set<string>();
  private readonly inspected = new Map<string, Promise<FileRecord>>();

  constructor(private readonly host: Host) {}

  /** False when the table asked for nothing new. */
  async round(): Promise<boolean> {
    const node = nodeOf(this.snapshot);
    const tasks: Promise<unknown>[] = [];
    const once = (key: string, task: () => Promise<unknown>): void => {
      if (!this.asked.has(key)) tasks.push(task());
      this.asked.add(key);
    };
    for (const wants of PROBES.map((probe) => probe(node))) {
      for (const how of ['read', 'stat', 'tail'] as const) {
        for (const pattern of wants[how] ?? [])
          if (pattern?.startsWith('/')) once(`${how} ${pattern}`, () => this.gather(how, pattern));
      }
      for (const [name, argv] of Object.entries(this.host.live ? (wants.run ?? {}) : {})) {
        if (argv) once(`run ${name}`, () => this.run(name, argv));
      }
    }
    await Promise.all(tasks);
    return tasks.length > 0;
  }

  private async gather(how: 'read' | 'stat' | 'tail', pattern: string): Promise<void> {
    const paths = await expandPattern(pattern, async (folder) => (await this.inspect(folder, 'list')).entries ?? []);
    await Promise.all(
      paths.map(async (path) => {
        const { type } = await this.inspect(path, how === 'read' ? 'read' : 'stat');
        if (how === 'tail' && type === 'file') this.logs.add(path);
      }),
    );
  }

  private inspect(path: string, depth: Depth): Promise<FileRecord> {
    const key = `${depth} ${path}`;
    const pending = this.inspected.get(key) ?? this.host.inspect(path, depth).then((record) => this.keep(path, record));
    this.inspected.set(key, pending);
    return pending;
  }

  /** One path may be wanted to several depths, which answer in any order. */
  private keep(path: string, record: FileRecord): FileRecord {
    const earlier = this.snapshot.files.get(path);
    const bytes = record.bytes ? redactBytes(record.bytes) : earlier?.bytes;
    if (earlier?.type !== 'unreadable')
      this.snapshot.files.set(path, { ...record, bytes, entries: record.entries ?? earlier?.entries });
    return record;
  }

  private async run(name: string, argv: string[]): Promise<void> {
    const record = await this.host.run(argv);
    this.snapshot.commands.set(name, { ...record, bytes: record.bytes && redactBytes(record.bytes) });
  }
}

function unreadable({ files, commands }: Snapshot, host: Host): string[] {
  const paths = [...files].filter(([, { type }]) => type === 'unreadable').sort(([a], [b]) => (a < b ? -1 : 1));
  const denied = host.privileged ? [] : paths.filter(([, { reason }]) => reason === 'permission denied');
  const sudoAdds = [...(host.live && !host.privileged ? ['the system journal'] : []), ...denied.map(([path]) => path)];
  const failed = [...commands.values()].filter(({ reason, bytes }) => reason && !bytes?.length);
  return [
    ...(sudoAdds.length ? [`Run with sudo to add: ${sudoAdds.join(', ')}.`] : []),
    ...paths.filter((entry) => !denied.includes(entry)).map(([path, { reason }]) => `${path}: ${reason}.`),
    ...failed.map(({ argv = [], reason }) => `${argv.slice(0, 2).join(' ')}: ${reason}.`).sort(),
  ];
}
