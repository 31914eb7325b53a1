import { Option, type Command } from 'commander';
import { markdownOf } from '../report/markdown.ts';
import { reportOf } from '../report/report.ts';
import { screenOf } from '../report/terminal.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { EXIT_CODES, paint, printJson } from './output.ts';

export interface FormatOptions {
  json?: boolean;
  format: 'text' | 'json' | 'markdown';
  full?: boolean;
}

export function withFormatOptions(command: Command): Command {
  return command
    .option('--json', 'the same as --format json')
    .addOption(
      new Option('--format <format>', 'how to print the report').choices(['text', 'json', 'markdown']).default('text'),
    )
    .option('--full', 'show everything, not one screen');
}

/** Also sets the exit code. */
export function printVerdict(verdict: Verdict, { json, format, full = false }: FormatOptions): void {
  process.exitCode = EXIT_CODES[verdict.status];
  if (json || format === 'json') printJson(reportOf(verdict));
  else process.stdout.write(format === 'markdown' ? markdownOf(reportOf(verdict)) : screenOf(verdict, paint(), full));
}
