/** journalctl's modes that give an entry many lines: export, verbose and json-pretty. */
import { MIN_ANCHOR_LENGTH } from './anchors.ts';
import { fieldText, shortPrefix, type Fields } from './journal-fields.ts';
import { fieldsOf } from './json-line.ts';
import { MAX_LINE_BYTES } from './line-blocks.ts';
import { withoutEscapes } from './paste.ts';
import type { TidyLine } from './tidy.ts';

const VERBOSE_START = /^\S{1,10} \d{4}-\d\d-\d\d [\d:.]{8,18} \S{1,6} \[s=[^\]]{0,150};t=([0-9a-f]{1,14})/;
const JSON_FIELD = /^\s{1,8}"(?:__CURSOR|__REALTIME_TIMESTAMP|MESSAGE)" ?: /;
const FIELD = /^([A-Z_][A-Z0-9_]{0,63})(=|$)/;
const WANTED = /^(?:MESSAGE|__REALTIME_TIMESTAMP|_HOSTNAME|SYSLOG_IDENTIFIER|_COMM|_PID|SYSLOG_PID)$/;
/** Of the eight bytes that give a binary field's length, these can be other than 0. */
const LENGTH_BYTES = 4;
/** More lines than this between braces are no journal entry. */
const MAX_JSON_LINES = MAX_LINE_BYTES;

export function isRecordLine(line: string): boolean {
  return line.startsWith('__CURSOR=') || VERBOSE_START.test(line) || JSON_FIELD.test(line);
}

/** Is given a log's lines, and hands on each entry as the line that `short-iso` would show. */
export class RecordReader {
  private mode?: 'export' | 'verbose' | 'json';
  private fields: Fields = {};
  /** The lines of the message, or of the JSON object. */
  private lines: TidyLine[] = [];
  private size = 0;
  private key = '';
  /** The bytes of a binary field so far, as Latin-1, up to the limit; and how many there were. */
  private binary?: { bytes: string; count: number };

  private readonly emit: (line: TidyLine) => void;

  constructor(emit: (line: TidyLine) => void) {
    this.emit = emit;
  }

  /** `raw` is the line's bytes as Latin-1. Returns whether the line belongs to an entry. */
  take(line: TidyLine, raw: string): boolean {
    const { clean } = line;
    const time = VERBOSE_START.exec(clean)?.[1];
    if (time || clean === '{' || clean.startsWith('__CURSOR=')) {
      this.end();
      this.mode = time ? 'verbose' : clean === '{' ? 'json' : 'export';
      if (time) this.fields.__REALTIME_TIMESTAMP = String(parseInt(time, 16));
      if (this.mode !== 'json') return true;
    }
    if (!this.mode) return false;
    if (this.mode === 'json') return this.takeJson(line);
    if (this.binary) return this.takeBinary(line, raw, this.binary);
    if (this.mode === 'verbose' && clean.startsWith('     ')) {
      if (this.key === 'MESSAGE') this.keep({ ...line, clean: clean.trimStart() });
      return true;
    }
    const text = clean.trimStart();
    const [matched, key = '', equals] = FIELD.exec(text) ?? [];
    if (!text) return true;
    if (!matched) {
      this.end();
      return false;
    }
    this.key = key;
    if (!equals) this.binary = { bytes: '', count: 0 };
    else if (key === 'MESSAGE') this.keep({ ...line, clean: text.slice(matched.length) });
    else if (WANTED.test(key)) this.fields[key] = text.slice(matched.length).trimEnd();
    return true;
  }

  end(): void {
    const lines = this.mode === 'json' ? this.closeJson() : this.lines;
    const prefix = this.fields.MESSAGE === null ? '' : shortPrefix(this.fields);
    // A line too short for an anchor is not worth its prefix.
    for (const line of lines)
      if (line.clean.length >= MIN_ANCHOR_LENGTH) this.emit({ ...line, clean: prefix + line.clean });
    this.mode = this.binary = undefined;
    this.fields = {};
    this.lines = [];
    this.size = 0;
  }

  private keep(line: TidyLine): void {
    this.size += line.clean.length + 1;
    if (this.size <= 2 * MAX_LINE_BYTES) this.lines.push(line);
  }

  /** The field's name has a line of its own. Then come its length, its bytes and a newline, which may hold newlines. */
  private takeBinary(line: TidyLine, raw: string, binary: { bytes: string; count: number }): boolean {
    const header = Math.max(0, 8 - binary.count);
    binary.bytes += `${raw}\n`.slice(0, header);
    binary.count += raw.length + 1;
    if (this.key === 'MESSAGE' && raw.length > header) {
      const text = Buffer.from(raw.slice(header), 'latin1').toString();
      this.keep({ ...line, clean: withoutEscapes(text), pieces: [text] });
    }
    if (binary.count > 8 && binary.count > 8 + Buffer.from(binary.bytes, 'latin1').readUIntLE(0, LENGTH_BYTES))
      this.binary = undefined;
    return true;
  }

  private takeJson(line: TidyLine): boolean {
    this.lines.push(line);
    this.size += line.clean.length;
    if (line.clean.startsWith('}') || this.lines.length > MAX_JSON_LINES || this.size > 16 * MAX_LINE_BYTES) this.end();
    return true;
  }

  /** The message's lines, all cited where the field begins; or the lines as they are, if they are no journal entry. */
  private closeJson(): TidyLine[] {
    const cited = this.lines.find(({ clean }) => clean.includes('"MESSAGE"'));
    this.fields = cited ? fieldsOf(this.lines.map(({ clean }) => clean).join('')) : { MESSAGE: null };
    if (!cited) return this.lines;
    const message = fieldText(this.fields.MESSAGE) ?? '';
    return message.split('\n').map((text) => ({ ...cited, clean: withoutEscapes(text) }));
  }
}
