import type { CommandRecord, FileRecord } from '../bundle/snapshot.ts';

/** How much of a path is wanted: its type and times, a directory's names, or also a file's content. */
export type Depth = 'stat' | 'list' | 'read';

/** A machine, or a file system, that evidence is gathered from. No method rejects: a failure is part of the record. */
export interface Host {
  /** Whether programs can be run and the clock is the node's. */
  readonly live: boolean;
  readonly privileged: boolean;
  inspect(path: string, depth: Depth): Promise<FileRecord>;
  /** The last whole lines of a file, within this many bytes. */
  tail(path: string, bytes: number): Promise<Buffer | undefined>;
  run(argv: string[]): Promise<CommandRecord>;
  /** The output of `journalctl` with these arguments; `onFailure` is told why it ended early. */
  journal(args: string[], onFailure: (reason: string) => void): AsyncIterable<Buffer>;
}
