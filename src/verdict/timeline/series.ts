import type { Hit } from '../../logs/signal.ts';

/** A hit, and when it was: by its log's clock at first, and on the timeline's axis once that is laid. */
export interface Point {
  hit: Hit;
  at: number;
}

/** Repeats of a line, of which the first and the last are kept. */
export interface Cell {
  first: Point;
  last: Point;
  count: number;
  /** How many turns the log had taken by then. */
  turn: number;
}

const MAX_CELLS = 256;
/** A line that comes after such a silence is a turn of events. */
const TURN_MILLISECONDS = 60_000;

/**
 * One signal about one subject, in bounded memory. Every hit is kept until there are too many. Then repeats are joined
 * across ever longer pauses, but not across a turn of events while there is room, so that the order around it stays.
 */
export class Series {
  cells: Cell[] = [];
  /** The longest pause that a cell may hide. */
  pause = -1;
  /** Turns are told apart in groups of two to this power. */
  private blur = 0;

  isTurn(at: number): boolean {
    const cell = this.cells[this.cells.length - 1];
    return !cell || Math.abs(at - cell.last.at) > Math.max(this.pause, TURN_MILLISECONDS);
  }

  add(point: Point, turn: number): void {
    const cell = this.cells[this.cells.length - 1];
    if (cell && this.joins(cell, point, turn)) {
      cell.last = point;
      cell.count++;
    } else if (this.cells.push({ first: point, last: point, count: 1, turn }) > MAX_CELLS) this.thin();
  }

  private joins(cell: Cell, { at }: Point, turn: number): boolean {
    return Math.abs(at - cell.last.at) <= this.pause && cell.turn >> this.blur === turn >> this.blur;
  }

  private thin(): void {
    while (this.cells.length > MAX_CELLS / 2) {
      const { cells } = this;
      const pauses = cells.filter(
        ({ first }, index) => Math.abs(first.at - (cells[index - 1]?.last.at ?? 0)) > this.pause,
      );
      if (pauses.length > MAX_CELLS / 4) this.pause = Math.max(1000, 2 * this.pause);
      else this.blur++;
      this.cells = [];
      for (const cell of cells) {
        const open = this.cells.at(-1);
        if (open && this.joins(open, cell.first, cell.turn))
          [open.last, open.count] = [cell.last, open.count + cell.count];
        else this.cells.push(cell);
      }
    }
  }
}

/** The index of the last item at or before `at`; -1 if there is none. */
export function indexAt<Item>(items: Item[], at: number, timeOf: (item: Item) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle] as Item) <= at) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
