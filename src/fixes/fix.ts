import type { Risk } from '../../schema/report.d.ts';
import type { Splice, TextFile } from '../syntax/text-file.ts';
import type { Shell } from './shell.ts';

export type { Risk };

/** Steps that change a file back it up first, and bring their own way back. */
export type Step =
  /** Changes a file that was read. */
  | { kind: 'edit'; file: TextFile; splices: Splice[] }
  /** Runs GNU sed expressions on a file that is not in the evidence. A second run must change nothing more. */
  | { kind: 'patch'; path: string; sed: string[] }
  /** Creates a file, or replaces a whole one. */
  | { kind: 'write'; path: string; lines: string[] }
  /** Moves a file to the backup folder: the only way a fix removes anything. */
  | { kind: 'set-aside'; path: string }
  /** A command for the running node, in a shell of its own. A second run must do no harm. */
  | { kind: 'run'; command: Shell; undo?: Shell }
  /** Restarts of stacked fixes are joined into one, after all other steps. */
  | { kind: 'restart'; unit: string }
  /** Something that only the operator can do. It makes the fix `manual`. */
  | { kind: 'by-hand'; text: string }
  /** A comment for the operator. */
  | { kind: 'note'; text: string };

export interface Fix {
  /** An imperative line. */
  title: string;
  risk: Risk;
  steps: Step[];
  /** Commands that exit 0 once the fix has worked. They may need some seconds, and change nothing. */
  verify: Shell[];
}

export const edit = (file: TextFile, splices: Splice[]): Step => ({ kind: 'edit', file, splices });
export const patch = (path: string, ...sed: string[]): Step => ({ kind: 'patch', path, sed });
export const write = (path: string, lines: string[]): Step => ({ kind: 'write', path, lines });
export const setAside = (path: string): Step => ({ kind: 'set-aside', path });
export const run = (command: Shell, undo?: Shell): Step => ({ kind: 'run', command, undo });
export const restart = (unit: string): Step => ({ kind: 'restart', unit });
export const byHand = (text: string): Step => ({ kind: 'by-hand', text });
export const note = (text: string): Step => ({ kind: 'note', text });

export function worstRisk(risks: Risk[]): Risk {
  return (['manual', 'disruptive'] as const).find((risk) => risks.includes(risk)) ?? 'safe';
}

/** The path that a step changes. */
export function pathOf(step: Step): string | undefined {
  return step.kind === 'edit' ? step.file.realPath : 'path' in step ? step.path : undefined;
}
