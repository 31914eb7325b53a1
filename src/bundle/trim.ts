/** A log of any length in bounded memory: its start, its end, and what stands around the lines that matter. */

const PIECE_BYTES = 8 * 1024;

interface Piece {
  bytes: Buffer;
  /** How many pieces, and how many lines, came before it in the whole log. */
  index: number;
  line: number;
  lines: number;
}

/** A line to keep. The lower its rank, the later it is given up; the log's last line has rank 0. */
export interface Pin {
  line: number;
  rank: number;
}

/** Stands in a log where something was left out, in the manner of journalctl's own remarks. */
export function cutLine(what: string): Buffer {
  return Buffer.from(`-- notready left out ${what} here --\n`);
}

export class KeptLog {
  size = 0;
  private pieces: Piece[] = [];
  private count = 0;
  private lines = 0;

  constructor(public name: string) {}

  get cutLines(): number {
    return this.pieces.reduce((left, { lines }) => left - lines, this.lines);
  }

  /** Whole lines. */
  add(block: Buffer): void {
    for (let start = 0, end = 0; start < block.length; start = end) {
      let lines = 0;
      for (; end < block.length && end - start < PIECE_BYTES; lines++)
        end = block.indexOf(0x0a, end) + 1 || block.length;
      // A copy, so that the block can be freed.
      this.pieces.push({
        bytes: Buffer.from(block.subarray(start, end)),
        index: this.count++,
        line: this.lines,
        lines,
      });
      this.lines += lines;
    }
    this.size += block.length;
  }

  /** Keeps the pieces nearest to the end, to the start and to the pins, as far as they fit. */
  trim(bytes: number, pins: Pin[]): void {
    if (this.size <= bytes) return;
    const ranks = new Map<number, number>();
    for (const { line, rank } of pins) {
      const index = this.pieces.findLast((piece) => piece.line < line)?.index ?? 0;
      ranks.set(index, Math.min(rank, ranks.get(index) ?? rank));
    }
    const pinned = [...ranks];
    const rankOf = ({ index }: Piece): number =>
      pinned.reduce(
        (best, [at, rank]) => Math.min(best, rank + Math.abs(index - at) * (4 + 4 * rank)),
        Math.min(this.count - 1 - index, 1 + 4 * index),
      );
    const ranked = this.pieces.map((piece) => ({ piece, rank: rankOf(piece) }));
    ranked.sort((a, b) => a.rank - b.rank || b.piece.index - a.piece.index);
    const kept: Piece[] = [];
    this.size = 0;
    for (const { piece } of ranked) {
      if (kept.length && this.size + piece.bytes.length > bytes) break;
      kept.push(piece);
      this.size += piece.bytes.length;
    }
    this.pieces = kept.sort((a, b) => a.index - b.index);
  }

  rewrite(change: (bytes: Buffer) => Buffer): void {
    for (const piece of this.pieces) piece.bytes = change(piece.bytes);
    this.size = this.pieces.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }

  /** What is kept, with a line at each cut. */
  chunks(): Buffer[] {
    let next = 0;
    return this.pieces.flatMap(({ bytes, line, lines }) => {
      const missing = line - next;
      next = line + lines;
      return missing ? [cutLine(`${missing} lines`), bytes] : [bytes];
    });
  }
}
