import { MIN_ANCHOR_LENGTH, type Signal } from './signal.ts';

const GRAM = 4;
const STRIDE = MIN_ANCHOR_LENGTH - GRAM + 1;
const HASH_BITS = 16;

interface Candidate {
  anchor: Buffer;
  /** Where in the anchor the hashed bytes stand. */
  offset: number;
  gram: number;
  signals: Signal[];
}

/**
 * Finds many literals in one pass. It hashes four bytes at every `STRIDE`th position; each anchor is entered under
 * `STRIDE` consecutive offsets, so exactly one of them is met wherever the anchor stands.
 */
export class AnchorFinder {
  private readonly used = new Uint8Array(1 << HASH_BITS);
  private readonly candidates = new Map<number, Candidate[]>();

  constructor(signals: readonly Signal[]) {
    const byAnchor = new Map<string, Signal[]>();
    for (const signal of signals) {
      for (const anchor of signal.anchors) byAnchor.set(anchor, [...(byAnchor.get(anchor) ?? []), signal]);
    }
    for (const [text, sharing] of byAnchor) {
      const anchor = Buffer.from(text);
      for (let offset = 0; offset < STRIDE; offset++) {
        const gram = anchor.readInt32LE(offset);
        const slot = hash(gram);
        this.used[slot] = 1;
        this.candidates.set(slot, [...(this.candidates.get(slot) ?? []), { anchor, offset, gram, signals: sharing }]);
      }
    }
  }

  /** Calls `found` for each anchor in `bytes`, line by line in order. */
  find(bytes: Buffer, found: (position: number, signals: Signal[]) => void): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { used } = this;
    for (let at = 0, end = bytes.length - GRAM; at <= end; at += STRIDE) {
      const gram = view.getInt32(at, true);
      if (used[hash(gram)] === 0) continue;
      for (const candidate of this.candidates.get(hash(gram)) ?? []) {
        const start = at - candidate.offset;
        if (candidate.gram === gram && standsAt(bytes, start, candidate.anchor)) found(start, candidate.signals);
      }
    }
  }
}

function hash(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function standsAt(bytes: Buffer, start: number, anchor: Buffer): boolean {
  for (let index = anchor.length - 1; index >= 0; index--) if (bytes[start + index] !== anchor[index]) return false;
  return true;
}
