/** What an input may hold. docs/foreign-bundles.md states each figure. */
import { InputError } from '../../errors.ts';

export const MIB = 1024 * 1024;
export const CHUNK_BYTES = MIB / 4;

/** Out of one archive or compressed file. */
export const MAX_UNPACKED_BYTES = 32 * 1024 * MIB;
export const MAX_ENTRIES = 1_000_000;
/** The names of a folder's or a zip file's entries are held, and so are a node's links. */
export const MAX_LISTING_BYTES = 64 * MIB;
export const MAX_NAME_BYTES = 4096;
/** Compression and archives inside each other: a `.tar.gz` is two. */
export const MAX_LAYERS = 6;
/** A zip file is read from its end, so one from a pipe is held. */
export const MAX_PIPED_ZIP_BYTES = 64 * MIB;
export const MAX_LOGS = 10_000;
export const MAX_NODES = 10_000;
/** One command's output, or a bundle's manifest. */
export const MAX_OUTPUT_BYTES = 16 * MIB;
/** A node's files and command output. */
export const MAX_HELD_BYTES = 64 * MIB;
export const MAX_HELD_FILES = 10_000;
export const MAX_DOCUMENT_BYTES = 256 * MIB;

export function sizeText(bytes: number): string {
  return bytes >= 1024 * MIB ? `${bytes / 1024 / MIB} GiB` : `${bytes / MIB} MiB`;
}

/** Counts towards a limit, and refuses the input past it. */
export class Allowance {
  private used = 0;

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  static ofBytes(limit: number, what: string): Allowance {
    return new Allowance(limit, `${sizeText(limit)} of ${what}`);
  }

  static of(limit: number, what: string): Allowance {
    return new Allowance(limit, `${limit} ${what}`);
  }

  take(amount: number = 1): void {
    if ((this.used += amount) > this.limit) throw new InputError(`it is past the limit of ${this.what}`);
  }
}
