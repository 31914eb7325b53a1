/** Shell completions, from the definitions of the commands. Anything else completes to a file name. */
import type { Command } from 'commander';
import { DIAGNOSERS } from '../src/diagnosers/index.ts';

/** The words that may follow each command; under `*`, those before any command. */
function wordsOf(program: Command): [command: string, words: string[]][] {
  const words = (command: Command): string[] => [
    ...command.options.flatMap(({ long }) => long ?? []),
    '--help',
    ...(command.name() === 'explain' ? DIAGNOSERS.map(({ id }) => id) : []),
  ];
  const byDefault = program.commands.filter((command) => command.name() === 'diagnose').flatMap(words);
  return [
    ...program.commands.map((command): [string, string[]] => [command.name(), words(command)]),
    ['*', [...program.commands.map((command) => command.name()), ...byDefault, '--version']],
  ];
}

export function bashCompletion(program: Command): string {
  const cases = wordsOf(program).map(([command, words]) => `    ${command}) words='${words.join(' ')}' ;;\n`);
  return `_notready() {
  local words
  case \${COMP_WORDS[1]} in
${cases.join('')}  esac
  [ "$COMP_CWORD" -gt 1 ] || words='${wordsOf(program).at(-1)?.[1].join(' ')}'
  [[ $COMP_CWORD = 1 || $2 = -* || \${COMP_WORDS[1]} = explain ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _notready notready
`;
}

export function zshCompletion(program: Command): string {
  const cases = wordsOf(program).map(([command, words]) => `  ${command}) compadd -- ${words.join(' ')} ;;\n`);
  return `#compdef notready\ncase \${words[2]} in\n${cases.join('')}esac\n_files\n`;
}

export function fishCompletion(program: Command): string {
  const lines = wordsOf(program).map(([command, words]) => {
    const when = command === '*' ? '__fish_use_subcommand' : `__fish_seen_subcommand_from ${command}`;
    return `complete -c notready -n '${when}' -a '${words.join(' ')}'\n`;
  });
  return lines.join('');
}
