import { compareVersions, parseVersion } from '../releases/version.ts';

/** The first dotted number in the text, such as `1.34.3`. */
export function versionIn(text: string | undefined): string | undefined {
  return /\d{1,4}\.\d{1,4}(?:\.\d{1,4})?/.exec(text ?? '')?.[0];
}

export function minorOf(version: string | undefined): number | undefined {
  return version === undefined ? undefined : Number(version.split('.')[1]);
}

/** A bare number such as `20` counts as `20.0`. */
export function isAtLeast(version: string, floor: string): boolean {
  const [have, want] = [version, floor].map((text) => parseVersion(text) ?? parseVersion(`${text}.0`));
  return !!have && !!want && compareVersions(have, want) >= 0;
}
