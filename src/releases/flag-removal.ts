// The shape of a removed flag, and the removals that every component shares.
// Sources: kubernetes/component-base logs/; KEP-2845; the 1.24 release notes.

export interface FlagRemoval {
  /** The first release that exits with `unknown flag`. */
  readonly removedIn: number;
  /** A flag that takes the same value and does the same. */
  readonly renamedTo?: string;
  /**
   * Deleting the flag changes nothing on this release and later ones. An older build may still
   * need it. When absent, deleting it can change behaviour on any release.
   */
  readonly safeToDeleteFrom?: number;
  /** What replaces the flag, or what deleting it changes. */
  readonly note?: string;
}

/** Flag names, separated by white space, and the removal they share. */
export type FlagRow = readonly [names: string, removal: FlagRemoval];

const LOGGING_FLAGS: readonly FlagRow[] = [
  ['experimental-logging-sanitization', { removedIn: 24, note: 'Logs are no longer filtered for secrets.' }],
  [
    'logtostderr alsologtostderr log-dir log-file log-file-max-size one-output stderrthreshold',
    { removedIn: 26, note: 'Logs now go only to standard error; update anything that reads the log files.' },
  ],
  [
    'add-dir-header log-backtrace-at skip-headers skip-log-headers',
    { removedIn: 26, note: 'Deleting it changes only how log lines look.' },
  ],
];

/** Builds one component's look-up. Like the components, it reads `_` in a name as `-`. */
export function flagLookup(rows: readonly FlagRow[]): (name: string) => FlagRemoval | undefined {
  const removals = new Map(
    [...LOGGING_FLAGS, ...rows].flatMap(([names, removal]) =>
      names.split(/\s+/).map((name): [string, FlagRemoval] => [name, removal]),
    ),
  );
  return (name) => removals.get(name.replaceAll('_', '-'));
}
