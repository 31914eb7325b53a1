/** The check at the top of a script that stops it if a file is neither as it was read nor as the fix leaves it. */
import { createHash } from 'node:crypto';
import { REDACTED } from '../bundle/redact.ts';
import { joinEdits } from './commands.ts';
import type { Place } from './file-commands.ts';
import type { Step } from './fix.ts';
import { sh } from './shell.ts';

export function unchangedChecks(steps: Step[], place: Place): string[] {
  return joinEdits(steps).flatMap((step) => {
    if (step.kind !== 'edit') return [];
    const path = place.locate(step.file.realPath);
    const tests = [step.file.text, step.file.spliced(step.splices)].map((text) => sameAs(text, path));
    const stop = sh`printf '%s has changed since it was read; run notready again\n' ${path} >&2`;
    return `${tests.join(' ||\n  ')} ||\n  { ${stop.text}; exit 1; }`;
  });
}

/**
 * Compares the printable ASCII, which no decoding or line ending alters. Redacted lines are left out: their content is
 * not known, and a checksum of it would help to guess the secret.
 */
function sameAs(text: string, path: string): string {
  const lines = text.split('\n');
  const skipped = lines.flatMap((line, index) => (line.includes(REDACTED) ? `${index + 1}d` : []));
  const compared = lines
    .filter((line) => !line.includes(REDACTED))
    .join('')
    .replace(/[^ -~]/g, '');
  const sum = createHash('sha256').update(compared).digest('hex').slice(0, 12);
  return sh`LC_ALL=C sed ${skipped.join(';')} ${path} | LC_ALL=C tr -cd ' -~' | sha256sum | grep -q ${`^${sum}`}`.text;
}
