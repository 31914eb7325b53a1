export const MIN_ANCHOR_LENGTH = 8;

const GRAM = 4;
const STRIDE = MIN_ANCHOR_LENGTH - GRAM + 1;
const HASH_BITS = 17;

/** Anything that is announced by one of some literals, each of `MIN_ANCHOR_LENGTH` bytes or more. */
export interface Anchored {
  anchors: readonly string[];
}

interface Candidate<Owner> {
  gram: number;
  /** Where in the anchor the gram stands. */
  offset: number;
  anchor: DataView;
  length: number;
  owners: Owner[];
  /** The next one with the same hash. */
  next: Candidate<Owner> | undefined;
}

/**
 * Finds many literals in one pass. It hashes four bytes at every `STRIDE`th position; each anchor is entered under
 * `STRIDE` offsets, one for each remainder, so exactly one of them is met wherever the anchor stands.
 */
export class AnchorFinder<Owner extends Anchored> {
  /** By hash: an index into `chains`, or 0. */
  private readonly slots = new Uint16Array(1 << HASH_BITS);
  private readonly chains: (Candidate<Owner> | undefined)[] = [undefined];

  /** With a `sample` of the text to come, each anchor is entered under its rarest grams. That changes only the speed. */
  constructor(owners: readonly Owner[], sample?: Buffer) {
    const byAnchor = new Map<string, Owner[]>();
    for (const owner of owners) {
      for (const anchor of owner.anchors) byAnchor.set(anchor, [...(byAnchor.get(anchor) ?? []), owner]);
    }
    const counts = sample && countGrams(sample);
    for (const [text, sharing] of byAnchor) {
      const anchor = viewOf(Buffer.from(text));
      const length = anchor.byteLength;
      if (length < MIN_ANCHOR_LENGTH) throw new RangeError(`the anchor "${text}" is too short`);
      for (let remainder = 0; remainder < STRIDE; remainder++) {
        const offset = counts ? rarestOffset(anchor, remainder, counts) : remainder;
        const gram = anchor.getInt32(offset, true);
        const chain = (this.slots[hash(gram)] ||= this.chains.length);
        this.chains[chain] = { gram, offset, anchor, length, owners: sharing, next: this.chains[chain] };
      }
    }
  }

  /** Calls `found` for each anchor in `bytes`: line by line in order, but in no set order within a line. */
  find(bytes: Buffer, found: (position: number, owners: Owner[], length: number) => void): void {
    const view = viewOf(bytes);
    for (let at = this.next(view, 0); at >= 0; at = this.next(view, at + STRIDE)) {
      for (let one = this.chains[this.slots[hash(view.getInt32(at, true))] as number]; one; one = one.next) {
        if (standsAt(view, at, one)) found(at - one.offset, one.owners, one.length);
      }
    }
  }

  /** A position inside an anchor, on the first line from `from` that has one; -1 if there is none. */
  next(view: DataView, from: number): number {
    const { slots, chains } = this;
    for (let at = from, last = view.byteLength - GRAM; at <= last; at += STRIDE) {
      const gram = view.getInt32(at, true);
      const chain = slots[hash(gram)] as number;
      if (chain === 0) continue;
      for (let one = chains[chain]; one !== undefined; one = one.next) {
        if (one.gram === gram && standsAt(view, at, one)) return at;
      }
    }
    return -1;
  }
}

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function standsAt(view: DataView, at: number, { anchor, offset, length }: Candidate<unknown>): boolean {
  const start = at - offset;
  if (start < 0 || start + length > view.byteLength) return false;
  for (let word = length - 4; word > 0; word -= 4) {
    if (view.getInt32(start + word, true) !== anchor.getInt32(word, true)) return false;
  }
  return view.getInt32(start, true) === anchor.getInt32(0, true);
}

function hash(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function countGrams(sample: Buffer): Uint32Array {
  const counts = new Uint32Array(1 << HASH_BITS);
  const view = viewOf(sample);
  for (let at = 0; at <= sample.length - GRAM; at += STRIDE) (counts[hash(view.getInt32(at, true))] as number)++;
  return counts;
}

function rarestOffset(anchor: DataView, remainder: number, counts: Uint32Array): number {
  const countAt = (offset: number): number => counts[hash(anchor.getInt32(offset, true))] as number;
  let best = remainder;
  for (let offset = remainder + STRIDE; offset + GRAM <= anchor.byteLength; offset += STRIDE) {
    if (countAt(offset) < countAt(best)) best = offset;
  }
  return best;
}
