import { Command } from 'commander';
import { reportOf } from '../report/report.ts';
import { screenOf } from '../report/terminal.ts';
import { verdictOf } from '../verdict/verdict.ts';
import { loadNode, type HostOptions } from './evidence.ts';
import { INPUTS, withHostOptions } from './options.ts';
import { EXIT_CODES, paint, printJson } from './output.ts';

interface Options extends HostOptions {
  json?: boolean;
  full?: boolean;
}

export function diagnoseCommand(): Command {
  return withHostOptions(new Command('diagnose'))
    .description('name the root cause and print its fix (the default command)')
    .argument('[input...]', INPUTS)
    .option('--json', 'print the report as JSON')
    .option('--full', 'show all evidence and follow-ups, not one screen')
    .action(async (inputs: string[], options: Options) => {
      const verdict = verdictOf(await loadNode(inputs, options));
      if (options.json) printJson(reportOf(verdict));
      else process.stdout.write(screenOf(verdict, paint(), !!options.full));
      process.exitCode = EXIT_CODES[verdict.status];
    });
}
