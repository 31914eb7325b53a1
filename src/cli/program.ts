import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { collectCommand } from './collect.ts';
import { diagnoseCommand } from './diagnose.ts';
import { explainCommand } from './explain.ts';
import { fixCommand } from './fix.ts';
import { preflightCommand } from './preflight.ts';
import { fleetCommand } from './fleet.ts';
import { replayCommand } from './replay.ts';
import { EXIT_CODE_MEANINGS } from './output.ts';

const COMMANDS = [
  diagnoseCommand,
  collectCommand,
  fixCommand,
  preflightCommand,
  replayCommand,
  fleetCommand,
  explainCommand,
];

export function createProgram(): Command {
  const program = new Command('notready')
    .description('Why is this Kubernetes node NotReady, and what do I type? Offline, with no API server.')
    .version(manifest.version)
    .addHelpText(
      'after',
      `\nExit codes: ${EXIT_CODE_MEANINGS.map((meaning, code) => `${code} ${meaning}`).join(', ')}.`,
    )
    .exitOverride();
  for (const create of COMMANDS) program.addCommand(create().exitOverride(), { isDefault: create === diagnoseCommand });
  return program;
}
