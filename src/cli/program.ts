import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { collectCommand } from './collect.ts';
import { diagnoseCommand } from './diagnose.ts';
import { explainCommand } from './explain.ts';
import { fixCommand } from './fix.ts';
import { preflightCommand } from './preflight.ts';
import { fleetCommand } from './fleet.ts';
import { replayCommand } from './replay.ts';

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
    .addHelpText('after', '\nExit codes: 0 no fault, 1 a fault, 2 wrong usage or unreadable input, 3 inconclusive.')
    .exitOverride();
  for (const create of COMMANDS) program.addCommand(create().exitOverride(), { isDefault: create === diagnoseCommand });
  return program;
}
