/** What was found at one path of the node. A path without a record was never looked at. */
export interface FileRecord {
  type: 'file' | 'directory' | 'socket' | 'other' | 'absent' | 'unreadable';
  /** The redacted content of a file that was read, not only looked at. */
  bytes?: Buffer;
  /** The names in a directory that was listed. */
  entries?: string[];
  /** Set where symbolic links lead elsewhere. */
  realPath?: string;
  mode?: number;
  size?: number;
  /** Milliseconds since the epoch. */
  modified?: number;
  /** Why it could not be read. */
  reason?: string;
}

export interface CommandRecord {
  argv?: string[];
  /** Redacted standard output. */
  bytes?: Buffer;
  exitCode?: number;
  /** Why it did not run, or what it wrote to standard error when it failed. */
  reason?: string;
}

/** A manifest, a template of one, or a `kubectl get -o yaml|json` dump that was given as input. */
export interface InputDocument {
  /** Its path as it was given, with the folder or archive before it; `stdin` for standard input. */
  name: string;
  /** Redacted, and in UTF-8. It may not parse. */
  bytes: Buffer;
}

/** The state of one node: all of the evidence but its logs, which are streamed and never held. */
export interface Snapshot {
  /** Whether an absent file is really absent on the node. Partial evidence proves nothing by absence. */
  complete: boolean;
  /** Milliseconds since the epoch, by the node's clock. */
  capturedAt?: number;
  /** By absolute path on the node. */
  files: Map<string, FileRecord>;
  /** By the name that the collectors' table gives it. */
  commands: Map<string, CommandRecord>;
  /** They are not known to be on the node. */
  documents: InputDocument[];
  /** Evidence that was not available, and how to get it. */
  gaps: string[];
}

export interface LogStream {
  name: string;
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function isContainerLog(name: string): boolean {
  return /\/(?:pods|containers)\//.test(name);
}

/** Is handed each log of the evidence, and reads it to its end. */
export type LogReader = (log: LogStream) => Promise<void>;

/** Larger files are not settings; they are recorded as unreadable. */
export const MAX_FILE_BYTES = 4 * 1024 * 1024;

export function emptySnapshot(): Snapshot {
  return { complete: false, files: new Map(), commands: new Map(), documents: [], gaps: [] };
}

/** Several inputs about one node. Where two hold the same file, the later capture wins. */
export function joinSnapshots(snapshots: Snapshot[]): Snapshot {
  const ordered = snapshots.toSorted((a, b) => (a.capturedAt ?? 0) - (b.capturedAt ?? 0));
  return {
    complete: ordered.some(({ complete }) => complete),
    capturedAt: ordered.at(-1)?.capturedAt,
    files: new Map(ordered.flatMap(({ files }) => [...files])),
    commands: new Map(ordered.flatMap(({ commands }) => [...commands])),
    documents: snapshots.flatMap(({ documents }) => documents),
    gaps: ordered.flatMap(({ gaps }) => gaps),
  };
}

/** A copy with every path, argument and reason changed. The content of files and commands is left as it is. */
export function withText(snapshot: Snapshot, change: (text: string) => string): Snapshot {
  const optional = (text: string | undefined): string | undefined => text && change(text);
  const files = [...snapshot.files].map(([path, file]): [string, FileRecord] => [
    change(path),
    { ...file, entries: file.entries?.map(change), realPath: optional(file.realPath), reason: optional(file.reason) },
  ]);
  const commands = [...snapshot.commands].map(([name, command]): [string, CommandRecord] => [
    change(name),
    { ...command, argv: command.argv?.map(change), reason: optional(command.reason) },
  ]);
  return { ...snapshot, files: new Map(files), commands: new Map(commands), gaps: snapshot.gaps.map(change) };
}
