/** Shell text. Only `sh` and `blank` make it, so text from a node or a log can enter a command only as a quoted word. */
export class Shell {
  constructor(readonly text: string) {}
}

type Word = string | number | Shell;

/** A tagged template: backslashes stay as written, each value is quoted, and a list becomes several words. */
export function sh(parts: TemplateStringsArray, ...values: (Word | readonly Word[])[]): Shell {
  const words = values.map((value) =>
    [value].flat().map((word) => (word instanceof Shell ? word.text : quote(String(word)))),
  );
  return new Shell(String.raw(parts, ...words.map((list) => list.join(' '))));
}

/** Something that the operator has to fill in, such as `<OLD_NAME>`. It makes the fix `manual`. */
export function blank(name: Uppercase<string>): Shell {
  return new Shell(`<${name}>`);
}

export function hasBlank(command: string): boolean {
  return /<[A-Z][A-Z0-9_]*>/.test(command);
}

/** A newline could pass for the end of the command on a screen, so it becomes a control that makes the fix `manual`. */
export function quote(text: string): string {
  const word = text.replaceAll('\n', '\u2028');
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
