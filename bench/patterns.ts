/**
 * Looks for regular expressions that take more than linear time. Each is given long lines,
 * made by repeating its own literals and characters, and is reported if four times the text takes over ten
 * times as long. `packaging/bun bench/patterns.ts`; the exit code is 1 if any is reported.
 */
import { DIAGNOSERS, SIGNALS } from '../src/diagnosers/index.ts';
import { MAX_LINE_BYTES } from '../src/logs/line-blocks.ts';
import { parseLine } from '../src/logs/parse-line.ts';

const CHARACTERS = [' ', 'a', '1', '.', '/', '-', ':', '"', '\\', '{', '[', '=', '>', 'a ', '1.', '": ', '\x1b[', '\0'];
/** Below this, a time is noise. */
const FLOOR_MILLISECONDS = 2;

function literalsOf({ source }: RegExp): string[] {
  const plain = source.replace(
    /\(\?<\w+>|\(\?<?[:=!]|\[(?:\\.|[^\]])*\]|\{[\d,]+\}|\\[a-zA-Z]|(?<!\\)[()|*+?^$.]/g,
    '\n',
  );
  return plain.replaceAll('\\', '').split('\n').filter(Boolean);
}

/** Pairs of a start and a piece that is repeated after it. */
function hostileLines(literals: string[]): [string, string][] {
  const runs = literals.flatMap((_, index) => ['', 'a', '1'].map((glue) => literals.slice(0, index + 1).join(glue)));
  const starts = [...new Set([...literals, ...runs])];
  return [
    ...starts.flatMap((start) => ['', ' ', 'a', '1 '].map((glue): [string, string] => ['', start + glue])),
    ...['', ...starts].flatMap((start) => CHARACTERS.map((piece): [string, string] => [start, piece])),
  ];
}

function timeOf(read: (line: string) => unknown, [start, piece]: [string, string], length: number): number {
  const line = `${(start + piece.repeat(length / piece.length)).slice(0, length)}~`;
  const began = process.cpuUsage();
  read(line);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

function check(name: string, read: (line: string) => unknown, literals: string[]): void {
  for (const line of hostileLines(literals)) {
    if (timeOf(read, line, MAX_LINE_BYTES / 8) < FLOOR_MILLISECONDS / 16) continue;
    const best = (length: number): number => Math.min(...[1, 2, 3].map(() => timeOf(read, line, length)));
    if (best(MAX_LINE_BYTES / 8) < FLOOR_MILLISECONDS / 16) continue;
    const [short, long] = [best(MAX_LINE_BYTES / 4), best(MAX_LINE_BYTES)];
    if (long < FLOOR_MILLISECONDS || long < 10 * short) continue;
    console.log(
      `${name}\n  ${long.toFixed(1)} ms for 64 KiB of ${JSON.stringify(line[0])} + ${JSON.stringify(line[1])}…`,
    );
    process.exitCode = 1;
    return;
  }
}

for (const signal of SIGNALS) {
  const owner = DIAGNOSERS.find(({ signals, marks = [] }) => [...signals, ...marks].includes(signal))?.id ?? 'a mark';
  for (const pattern of [signal.pattern, signal.unless]) {
    if (pattern) check(`${owner}: ${String(pattern)}`, (line) => pattern.exec(line), literalsOf(pattern));
  }
}

const PREFIXES = [
  'Jan 02 09:06:30 node1 kubelet[7]: ',
  'Jan 02 09:06:30 node1 systemd[1]: ',
  '<30>1 2027-01-02T09:05:24Z node1 kubelet 7 - [',
  'time="2027-01-02T09:05:24Z" level=info msg="E0102 09:',
  '{"ts":1798880724803.914,"msg":"',
  '{"MESSAGE":"',
  '{"log":"',
  'root@node1:',
];
for (const prefix of PREFIXES) check(`parseLine: ${prefix}`, parseLine, [prefix]);
if (!process.exitCode) console.log(`${SIGNALS.length} signals and the line parser take linear time on these lines.`);
