/** Breaks a command so that it fits a console, in ways that leave its meaning to the shell the same. */
export function foldCommand(command: string, width: number): string[] {
  return command.split('\n').flatMap((line) => (line.startsWith('#') ? line : foldLine(line, width)));
}

/** Only at spaces outside quotes. A word longer than the width stays whole, and the terminal wraps it. */
function foldLine(line: string, width: number): string[] {
  if (line.length <= width) return [line];
  const words = line.match(/(?:'[^']*'|"[^"]*"|\\.|[^ ])+/g) ?? [];
  const lines: string[] = [];
  let current = '';
  for (const [index, word] of words.entries()) {
    const room = index === words.length - 1 ? width : width - 2;
    if (current && current.length + 1 + word.length > room) {
      lines.push(/(?:&&|\|)$/.test(current) ? current : `${current} \\`);
      current = `  ${word}`;
    } else current += current ? ` ${word}` : word;
  }
  return [...lines, current];
}
