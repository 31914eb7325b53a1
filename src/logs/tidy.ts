/**
 * The scanner wants one entry a line, with its anchors in one piece. Most logs are like that and pass untouched. The
 * others show it in their first lines, and are rewritten line by line, with a note of where each line came from.
 */
import { blocksWithHead, MAX_LINE_BYTES, withNewlines, type Chunks } from './line-blocks.ts';
import { isPrompt, quoteOf, speakerAfter, withoutEscapes, type Speaker } from './paste.ts';
import { isRecordLine, RecordReader } from './records.ts';
import { edgeOf, LineMender, type Edge } from './width.ts';

/** A log's layout and direction are judged by this much of its start. */
export const HEAD_BYTES = 128 * 1024;

export interface TidyLine {
  clean: string;
  /** The number of its first line in the source, and its lines as they stand there. */
  line: number;
  pieces: string[];
  /** Where in `clean` the pieces after the first begin. */
  breaks?: number[];
  /** Its end is lost. */
  cut?: boolean;
  speaker?: Speaker;
}

export interface Block {
  /** Whole lines. */
  bytes: Buffer;
  /** One for each of them, if they were rewritten. */
  lines?: TidyLine[];
}

/** `kubectl describe node` lists the conditions, which are the present, above the events, which are the past. */
const READY_CONDITION = /^ {0,8}Ready {2,40}(True|False|Unknown) /;
const READY_EVENT = /^ {0,8}Normal +NodeReady /;

/** Web pages and chat programs put it for a space. */
const NO_BREAK_SPACE = '\u00a0';
// oxlint-disable-next-line no-control-regex
const STYLE = /[\x1b\u00a0]/;

export async function* tidyBlocks(chunks: Chunks): AsyncGenerator<Block> {
  let tidier: Tidier | undefined;
  let first = true;
  for await (const bytes of blocksWithHead(withNewlines(chunks), HEAD_BYTES)) {
    if (first) tidier = tidierFor(bytes);
    yield tidier ? tidier.rewrite(bytes, first && bytes.length < HEAD_BYTES) : { bytes };
    first = false;
  }
  if (tidier) yield tidier.rewrite(Buffer.alloc(0), true);
}

function tidierFor(head: Buffer): Tidier | undefined {
  const text = head.toString();
  const styled = STYLE.test(text);
  const lines = text.split('\n').map(styled || text.includes('\r') || text[0] === '\ufeff' ? shownOf : String);
  const edge = edgeOf(lines);
  const unquoted = lines.map((line) => line.slice(quoteOf(line).length));
  const records = unquoted.some(isRecordLine);
  // In a long log, a stray colour code or no-break space is some program's, not a sign of a paste.
  const pasted = styled && (head.length < HEAD_BYTES || text.split(STYLE).length > lines.length / 20);
  const needed = edge || records || pasted || unquoted.some((line) => isPrompt(line) || READY_CONDITION.test(line));
  return needed ? new Tidier(records ? undefined : edge, records) : undefined;
}

function shownOf(text: string): string {
  return withoutEscapes(text)
    .replaceAll(NO_BREAK_SPACE, ' ')
    .replace(/\r{1,2}$/, '');
}

class Tidier {
  private count = 0;
  private done: TidyLine[] = [];
  private speaker?: Speaker;
  private notReady = false;
  private readonly records?: RecordReader;
  private readonly mender: LineMender;

  constructor(edge: Edge | undefined, records: boolean) {
    const emit = (line: TidyLine): void => this.emit(line);
    this.mender = new LineMender(edge, emit);
    if (records) this.records = new RecordReader(emit);
  }

  rewrite(bytes: Buffer, last: boolean): Block {
    for (const whole of bytes.toString('latin1').split('\n').slice(0, -1)) {
      const raw = whole.slice(0, MAX_LINE_BYTES);
      const text = /[\x80-\xff]/.test(raw) ? Buffer.from(raw, 'latin1').toString() : raw;
      const shown = shownOf(text);
      const line = { clean: shown.slice(quoteOf(shown).length), line: ++this.count, pieces: [text] };
      if (!this.records?.take(line, raw)) this.mender.take(line, shown);
    }
    if (last) {
      this.records?.end();
      this.mender.end();
    }
    const lines = this.done;
    this.done = [];
    return { bytes: Buffer.from(lines.map(({ clean }) => `${clean}\n`).join('')), lines };
  }

  private emit(line: TidyLine): void {
    const { clean } = line;
    const ready = READY_CONDITION.exec(clean)?.[1];
    if (ready) this.notReady = ready !== 'True';
    if (isPrompt(clean)) this.speaker = speakerAfter(clean);
    else if (!(this.notReady && READY_EVENT.test(clean))) this.done.push({ ...line, speaker: this.speaker });
  }
}
