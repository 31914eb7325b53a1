/** Where one collector puts things: a table from its paths to a node's files, command output and logs. */
import type { Snapshot } from '../snapshot.ts';

/** Names may use the pattern's groups, as `$1`, and `$&` for the whole path. */
export type Use =
  | { log: string }
  | { file: string; convert?: (text: string) => string }
  | { command: string; convert?: (text: string) => string }
  /** For a file that holds several things. What it adds is redacted already. */
  | { spread: (text: string, snapshot: Snapshot) => void };

/** Of two rows that give one file or command, the earlier wins. */
export type Row = [path: RegExp, use: Use];

export interface Layout {
  /** Matches the path of any entry that gives the collector away. Its first group is the node's folder. */
  marker: RegExp;
  /** By path below the node's folder. What no row names is skipped. */
  rows: Row[];
  /** What whoever reads the verdict should know of such bundles. */
  note?: string;
}

/** A marker at the top of the input, or a few folders down. */
export function below(path: RegExp): RegExp {
  return new RegExp(`^((?:[^/]+/){0,3}?)(?:${path.source})`);
}

export function rowFor({ rows }: Layout, path: string): Row | undefined {
  return rows.find(([pattern]) => pattern.test(path));
}
