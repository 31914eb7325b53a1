import { Command } from 'commander';
import { verdictOf } from '../verdict/verdict.ts';
import { loadNode, type HostOptions } from './evidence.ts';
import { INPUTS, withHostOptions } from './options.ts';
import { printVerdict, withFormatOptions, type FormatOptions } from './print-verdict.ts';

export function diagnoseCommand(): Command {
  return withFormatOptions(withHostOptions(new Command('diagnose')))
    .description('name the root cause and print its fix (the default command)')
    .argument('[input...]', INPUTS)
    .action(async (inputs: string[], options: HostOptions & FormatOptions) => {
      printVerdict(verdictOf(await loadNode(inputs, options)), options);
    });
}
