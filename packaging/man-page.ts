import type { Command } from 'commander';
import { EXIT_CODE_MEANINGS } from '../src/cli/output.ts';

/** The man page, from the definitions of the commands. */
export function manPage(program: Command): string {
  const commands = program.commands.flatMap((command) => [
    `.SS "${roff(`notready ${command.name()} ${command.usage()}`)}"`,
    roff(command.description()),
    ...command.registeredArguments.flatMap((argument) => item(argument.name(), argument.description)),
    ...command.options.flatMap((option) => item(option.flags, command.createHelp().optionDescription(option))),
  ]);
  return [
    `.TH NOTREADY 1 "" "notready ${program.version()}"`,
    '.SH NAME',
    'notready \\- name the root cause of a NotReady Kubernetes node, and print the fix',
    '.SH SYNOPSIS',
    '.B notready',
    '[command] [options] [input...]',
    '.SH DESCRIPTION',
    roff(program.description()),
    '.SH COMMANDS',
    ...commands,
    '.SH "EXIT STATUS"',
    ...EXIT_CODE_MEANINGS.flatMap((meaning, code) => item(String(code), meaning)),
    '',
  ].join('\n');
}

function item(term: string, text: string): string[] {
  return ['.TP', `\\fB${roff(term)}\\fR`, roff(text)];
}

function roff(text: string): string {
  return text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replace(/^[.']/, '\\&$&');
}
