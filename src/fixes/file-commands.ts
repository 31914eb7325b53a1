/** The shell form of the steps that change a file: back up, change in one rename, and the way back. */
import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path/posix';
import { REDACTED } from '../bundle/redact.ts';
import type { Step } from './fix.ts';
import { sedScript } from './sed.ts';
import { quote, sh } from './shell.ts';

export const BACKUP_FOLDER = '/var/backups/notready';

export type FileStep = Extract<Step, { kind: 'edit' | 'patch' | 'write' | 'set-aside' }>;

export interface Place {
  /** Where the kubelet loads every file, so that no temporary one may appear there. */
  manifests?: string;
  /** Tells apart the backups of files whose content is not in the evidence. */
  occasion: string;
  /** Where a path of the node is for the shell that runs the commands. */
  locate(path: string): string;
}

/** Each is a few lines that stand on their own. */
export function fileCommands(step: FileStep, place: Place): { command: string; rollback: string } {
  const path = step.kind === 'edit' ? step.file.realPath : step.path;
  const backup = join(BACKUP_FOLDER, `${basename(path)}.${fingerprint(step, path, place)}`);
  const inManifests = dirname(path) === place.manifests || dirname(path).endsWith('manifests');
  const staging = join(inManifests ? dirname(dirname(path)) : dirname(path), '.notready-new');
  const [file = '', kept = '', staged = ''] = [path, backup, staging].map((one) => quote(place.locate(one)));
  const plain = ![file, kept].some((word) => word.startsWith("'"));
  const [f, b] = plain ? ['$f', '$b'] : ['"$f"', '"$b"'];
  const names = file.length + kept.length < 72 ? `f=${file} b=${kept}` : `f=${file}\nb=${kept}`;
  const backUp = `test -e ${b} || (cp -a ${f} ${b}~ && mv ${b}~ ${b})`;
  const restore = `(cp -a ${b} ${staged} && mv ${staged} ${f})`;
  const both = (change: string[], undo: string): ReturnType<typeof fileCommands> => ({
    command: [names, ...change].join('\n'),
    rollback: `${names}\n${undo}`,
  });

  if (step.kind === 'set-aside') {
    return both([`test ! -e ${f} || test -e ${b} || mv ${f} ${b}`], `test ! -e ${b} || { rm -f ${f}; mv ${b} ${f}; }`);
  }
  if (step.kind === 'write' || (step.kind === 'edit' && !step.file.bytes.length)) {
    const lines = step.kind === 'write' ? step.lines : step.file.spliced(step.splices).trimEnd().split('\n');
    // An empty marker says that there was no file, so that a second run does not back up the first one's.
    return both(
      [
        `test -e ${f} || { mkdir -p ${quote(place.locate(dirname(path)))}; touch ${b}.none; }`,
        `test -e ${b}.none || ${backUp}`,
        `${sh`printf '%s\n' ${lines}`.text} >${staged}`,
        `mv ${staged} ${f}`,
      ],
      `if test -e ${b}.none; then rm -f ${f} ${b}.none; elif test -e ${b}; then ${restore}; fi`,
    );
  }
  const { expressions, repeatable } =
    step.kind === 'edit'
      ? sedScript(step.file.text, step.file.spliced(step.splices))
      : { expressions: step.sed, repeatable: true };
  const sed = `sed -i ${expressions.map((expression) => `${expressions.length > 1 ? '-e ' : ''}${sedWord(expression)}`).join(' ')}`;
  const change = inManifests ? `(t=${staged}; cp -a ${f} "$t" && ${sed} "$t" && mv "$t" ${f})` : `${sed} ${f}`;
  return both(
    [backUp, repeatable ? change : `if cmp -s ${f} ${b}; then ${change}; fi`],
    `test ! -e ${b} || ${restore}`,
  );
}

/** ShellCheck takes `$a` in single quotes for a mistake; `$ a` means the same to sed. */
function sedWord(expression: string): string {
  return quote(expression.replace(/^\$a/, '$ a'));
}

/** The same change to the same content gets the same backup, so a second run finds the first one's. */
function fingerprint(step: FileStep, path: string, { occasion }: Place): string {
  const known =
    step.kind === 'edit'
      ? [step.file.text, step.splices, step.file.text.includes(REDACTED) && step.file.modified]
      : [step, occasion];
  return createHash('sha256')
    .update(JSON.stringify([path, known]))
    .digest('hex')
    .slice(0, 6);
}
