import { InputError } from '../errors.ts';
import { asRecord, asStrings } from '../syntax/values.ts';
import type { CommandRecord, FileRecord, Snapshot } from './snapshot.ts';

export const MANIFEST_NAME = 'manifest.json';
const FORMAT = 'notready-bundle';
const FORMAT_VERSION = 1;

/** Everything about a snapshot but the bytes, which are the bundle's other files. */
export function writeManifest(snapshot: Snapshot): string {
  const manifest = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    capturedAt: snapshot.capturedAt === undefined ? undefined : new Date(snapshot.capturedAt).toISOString(),
    complete: snapshot.complete,
    gaps: snapshot.gaps,
    commands: withoutBytes(snapshot.commands),
    files: withoutBytes(snapshot.files),
  };
  return `${JSON.stringify(manifest, undefined, 1)}\n`;
}

export function readManifest(text: string): Snapshot {
  const manifest = asRecord(JSON.parse(text));
  if (manifest.format !== FORMAT) throw new InputError(`its ${MANIFEST_NAME} is not that of a notready bundle`);
  if (manifest.formatVersion !== FORMAT_VERSION) {
    throw new InputError(`bundle format ${JSON.stringify(manifest.formatVersion)} needs a newer notready`);
  }
  return {
    complete: manifest.complete === true,
    capturedAt: Date.parse(String(manifest.capturedAt)) || undefined,
    gaps: asStrings(manifest.gaps),
    commands: new Map(Object.entries(asRecord(manifest.commands)) as [string, CommandRecord][]),
    files: new Map(Object.entries(asRecord(manifest.files)) as [string, FileRecord][]),
  };
}

function withoutBytes(records: Map<string, { bytes?: Buffer }>): object {
  return Object.fromEntries([...records].map(([name, record]) => [name, { ...record, bytes: undefined }]));
}
