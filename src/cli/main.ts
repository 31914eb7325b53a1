import { CommanderError } from 'commander';
import { leaveIfStuck } from '../collectors/stuck.ts';
import { errorCode, InputError, reasonOf } from '../errors.ts';
import { EXIT_CODES, tell } from './output.ts';
import { createProgram } from './program.ts';

/** Never exit code 1, which would tell a script that the node is broken. */
function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT_CODES.usage;
    return;
  }
  tell(error instanceof InputError ? error.message : `internal error: ${reasonOf(error)}`);
  process.exit(EXIT_CODES.usage);
}

process.stdout.on('error', (error) =>
  errorCode(error) === 'EPIPE' ? process.exit() : fail(new InputError(`cannot write: ${reasonOf(error)}`)),
);
process.on('uncaughtException', fail);
void createProgram().parseAsync().catch(fail).finally(leaveIfStuck);
