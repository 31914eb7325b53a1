import { Command } from 'commander';
import type { Given } from '../verdict/timeline/calendar.ts';
import type { Time } from '../verdict/timeline/time.ts';
import { verdictAt } from '../verdict/timeline/verdict-at.ts';
import { verdictOf } from '../verdict/verdict.ts';
import { loadNode, type HostOptions } from './evidence.ts';
import { INPUTS, withHostOptions } from './options.ts';
import { printVerdict, withFormatOptions, type FormatOptions } from './print-verdict.ts';
import { loadTimeline, timeArgument, withCalendarOptions } from './timeline.ts';

export function diagnoseCommand(): Command {
  const command = withFormatOptions(withHostOptions(new Command('diagnose')))
    .description('name the root cause and print its fix (the default command)')
    .argument('[input...]', INPUTS)
    .option('--at <time>', 'the verdict as of this moment, which --year and --zone help to place', timeArgument);
  return withCalendarOptions(command).action(
    async (inputs: string[], options: HostOptions & FormatOptions & Given & { at?: Time }) => {
      const { at } = options;
      printVerdict(
        at ? verdictAt(await loadTimeline(inputs, options), at) : verdictOf(await loadNode(inputs, options)),
        options,
      );
    },
  );
}
