// Versions of runtimes and add-ons, as their tags spell them.

export type Version = readonly [major: number, minor: number, patch: number];

/** Reads `1.7.24`, `v1.7.24-k3s1` or `v1.7`. Any suffix is ignored, and a missing patch is 0. */
export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(text);
  return match ? [Number(match[1]), Number(match[2]), Number(match[3] ?? 0)] : undefined;
}

/** Negative when `a` is the older one, 0 when they are equal. */
export function compareVersions(a: Version, b: Version): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
}
