import { Command } from 'commander';
import { reportOf } from '../report/report.ts';
import { scriptOf } from '../report/script.ts';
import { verdictOf } from '../verdict/verdict.ts';
import { loadNode, type HostOptions } from './evidence.ts';
import { INPUTS, withHostOptions } from './options.ts';
import { EXIT_CODES, printJson } from './output.ts';

interface Options extends HostOptions {
  json?: boolean;
}

export function fixCommand(): Command {
  return withHostOptions(new Command('fix'))
    .description('print the fix as a shell script')
    .argument('[input...]', INPUTS)
    .option('--json', 'print the report as JSON, with the script in it')
    .action(async (inputs: string[], options: Options) => {
      const verdict = verdictOf(await loadNode(inputs, options));
      const script = scriptOf(verdict);
      if (options.json) printJson({ ...reportOf(verdict), script });
      else process.stdout.write(script);
      process.exitCode = EXIT_CODES[verdict.status];
    });
}
