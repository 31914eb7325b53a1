/** Readers for parsed data of unknown shape. Each gives an empty result for anything else. */

export type KeyPath = readonly (string | number)[];

export function asRecord(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asStrings(value: unknown): string[] {
  return asArray(value).flatMap((item) => asString(item) ?? []);
}

/** A boolean as Go's flag parser and YAML 1.1 spell it. */
export function asBoolean(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  if (typeof value !== 'string') return undefined;
  if (/^(1|t|true|y|yes|on)$/i.test(value)) return true;
  return /^(0|f|false|n|no|off)$/i.test(value) ? false : undefined;
}

export function dig(value: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>((at, key) => (typeof key === 'number' ? asArray(at)[key] : asRecord(at)[key]), value);
}

/** `spec.volumes[0].secret` */
export function showPath(path: KeyPath): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join('');
}
