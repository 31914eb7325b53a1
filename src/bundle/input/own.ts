/** Our own bundle, which docs/bundle.md describes. Every part of it is optional, the manifest too. */
import { InputError } from '../../errors.ts';
import { asRecord } from '../../syntax/values.ts';
import { MANIFEST_NAME, readManifest } from '../manifest.ts';
import { below, type Layout } from './layout.ts';

export const OWN: Layout = {
  marker: below(
    /(?<=notready-bundle\/)manifest\.json$|commands\/[\w.@-]+\.txt$|root\/(?:proc|var\/(?:lib|log|snap)|etc\/(?:kubernetes|containerd|rancher|cni|systemd)|usr\/lib\/systemd)\//,
  ),
  rows: [
    [/^root(\/var\/log\/.*|\/.*\.log)$/s, { log: '$1' }],
    [/^[^/]+\.(?:txt|log)(?:\.gz)?$/, { log: '$&' }],
    [/^root(\/.*)$/s, { file: '$1' }],
    [/^commands\/(.*)\.txt$/s, { command: '$1' }],
  ],
};

export type Manifest = ReturnType<typeof readManifest>;

const isText = (value: unknown): boolean => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const FILE_TYPES: unknown[] = ['file', 'directory', 'socket', 'other', 'absent', 'unreadable'];

const FIELDS: Record<string, (value: unknown) => boolean> = {
  type: (value) => FILE_TYPES.includes(value),
  entries: isTexts,
  argv: isTexts,
  realPath: isText,
  reason: isText,
  mode: Number.isInteger,
  size: Number.isInteger,
  exitCode: Number.isInteger,
  modified: (value) => typeof value === 'number' && !Number.isNaN(new Date(value).getTime()),
  bytes: () => false,
};

/** The manifest comes from a stranger, and the code that uses it trusts its types. */
export function checkedManifest(text: string): Manifest {
  const manifest = parsed(text);
  for (const [name, record] of [...manifest.files, ...manifest.commands]) {
    const fields = asRecord(record);
    const needsType = manifest.files.get(name) === record;
    const wrong = Object.keys(FIELDS).find(
      (key) => (fields[key] !== undefined || (key === 'type' && needsType)) && !FIELDS[key]?.(fields[key]),
    );
    if (wrong || fields !== (record as unknown)) throw corrupt(`wrong ${wrong ?? 'record'} for ${name.slice(0, 200)}`);
  }
  return manifest;
}

function parsed(text: string): Manifest {
  try {
    return readManifest(text.replace(/^\ufeff/, ''));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw corrupt(error instanceof SyntaxError ? 'it is not JSON' : 'a value has the wrong type');
  }
}

function corrupt(reason: string): InputError {
  return new InputError(`its ${MANIFEST_NAME} is corrupt: ${reason}`);
}
