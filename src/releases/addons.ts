// The Kubernetes releases that ingress-nginx and cert-manager say they support.
// Sources: the support table in kubernetes/ingress-nginx README.md, across its history;
// cert-manager/website content/docs/releases/README.md.

import { compareVersions, parseVersion } from './version.ts';
import type { Version } from './version.ts';

export type Addon = 'ingress-nginx' | 'cert-manager';

/** A row holds from its version until the next row, and the last one for its own minor line. */
type Row = readonly [from: Version, oldest: number, newest: number];

const SUPPORT: Readonly<Record<Addon, readonly Row[]>> = {
  'ingress-nginx': [
    [[0, 45, 0], 19, 21],
    [[1, 0, 0], 19, 22],
    [[1, 1, 1], 19, 23],
    [[1, 3, 0], 20, 24],
    [[1, 4, 0], 22, 25],
    [[1, 5, 1], 23, 25],
    [[1, 5, 2], 23, 26],
    [[1, 7, 0], 24, 26],
    [[1, 7, 1], 24, 27],
    [[1, 9, 0], 25, 28],
    [[1, 9, 6], 25, 29],
    [[1, 10, 0], 26, 29],
    [[1, 10, 1], 26, 30],
    [[1, 12, 0], 28, 32],
    [[1, 13, 0], 29, 33],
    [[1, 14, 0], 30, 34],
    [[1, 15, 0], 31, 35],
  ],
  'cert-manager': [
    [[0, 11, 0], 9, 21],
    [[0, 12, 0], 11, 21],
    [[1, 2, 0], 16, 21],
    [[1, 5, 0], 16, 22],
    [[1, 6, 0], 17, 22],
    [[1, 7, 0], 18, 23],
    [[1, 8, 0], 19, 24],
    [[1, 9, 0], 20, 24],
    [[1, 10, 0], 20, 26],
    [[1, 11, 0], 21, 27],
    [[1, 12, 0], 22, 32],
    [[1, 13, 0], 21, 27],
    [[1, 14, 0], 24, 31],
    [[1, 15, 0], 25, 32],
    [[1, 17, 0], 29, 33],
    [[1, 19, 0], 31, 35],
    [[1, 20, 0], 32, 35],
    [[1, 21, 0], 33, 36],
  ],
};

/** Older versions use only the beta APIs that 1.22 removed, or ship objects in them. */
const SURVIVES_1_22_FROM: Readonly<Record<Addon, Version>> = {
  'ingress-nginx': [1, 0, 0],
  'cert-manager': [1, 5, 0],
};

export interface SupportedRange {
  readonly oldest: number;
  readonly newest: number;
}

/** `undefined` for a version that is unreadable, or older or newer than the table. */
export function addonRange(addon: Addon, version: string): SupportedRange | undefined {
  const parsed = parseVersion(version);
  if (!parsed) return undefined;
  const rows = SUPPORT[addon];
  const line: Version = [parsed[0], parsed[1], 0];
  if (rows.every(([from]) => compareVersions(from, line) < 0)) return undefined;
  const row = rows.findLast(([from]) => compareVersions(from, parsed) <= 0);
  return row && { oldest: row[1], newest: row[2] };
}

export interface AddonProblem {
  /** `broken`: it needs APIs the release lacks. `unsupported`: not listed for it, but often works. */
  readonly kind: 'broken' | 'unsupported';
  /** The oldest later version that lists the release. Absent when none in the table does. */
  readonly upgradeTo?: string;
}

/** Whether that version of the add-on is too old for the release. */
export function addonProblem(addon: Addon, version: string, minor: number): AddonProblem | undefined {
  const parsed = parseVersion(version);
  if (!parsed) return undefined;
  const broken = minor >= 22 && compareVersions(parsed, SURVIVES_1_22_FROM[addon]) < 0;
  const range = addonRange(addon, version);
  if (!broken && (!range || minor <= range.newest)) return undefined;
  const upgrade = SUPPORT[addon].find(
    ([from, oldest, newest]) => compareVersions(from, parsed) > 0 && oldest <= minor && minor <= newest,
  );
  return { kind: broken ? 'broken' : 'unsupported', ...(upgrade && { upgradeTo: upgrade[0].join('.') }) };
}
