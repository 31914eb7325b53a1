/** Entries are pulled, so an archive that ends early is an error at once and an unwanted entry is never copied. */
import { posix } from 'node:path';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { InputError } from '../../errors.ts';
import { entryName, type Entry } from '../entries.ts';
import type { ByteReader } from './bytes.ts';
import { Allowance, MAX_ENTRIES, MAX_UNPACKED_BYTES, MIB } from './limits.ts';

const BLOCK = 512;
const ZEROS = Buffer.alloc(BLOCK);

/** What a pax or GNU header says of the entry after it. */
type Overrides = Pick<Pax, 'path' | 'linkpath' | 'size'>;

export async function* tarEntries(bytes: ByteReader): AsyncGenerator<Entry> {
  // A long name takes a header of its own.
  const headers = new Allowance(3 * MAX_ENTRIES, `${MAX_ENTRIES} entries`);
  const entries = Allowance.of(MAX_ENTRIES, 'entries');
  const unpacked = Allowance.ofBytes(MAX_UNPACKED_BYTES, 'unpacked data');
  const padding = Allowance.ofBytes(16 * MIB, 'padding');
  let overrides: Overrides = {};
  let ended = false;
  let place = 'at its start';
  let left = 0;

  const damage = (how: string): InputError => new InputError(`the archive is ${how} ${place}`);
  const piece = async (): Promise<Buffer> => {
    const next = await bytes.some(left);
    if (!next.length) throw damage('truncated');
    left -= next.length;
    return next;
  };
  async function* content(): AsyncGenerator<Buffer> {
    while (left) yield await piece();
  }

  for (let block = await bytes.take(BLOCK); block.length || !ended; block = await bytes.take(BLOCK)) {
    if (block.equals(ZEROS.subarray(0, ended ? block.length : BLOCK))) {
      padding.take(BLOCK);
      ended = true;
      continue;
    }
    const header = block.length === BLOCK ? headerOf(block, overrides) : undefined;
    if (!header && ended) throw new InputError('the archive is corrupt, or has garbage after its end');
    if (!header) throw damage(block.length < BLOCK ? 'truncated' : 'corrupt');
    headers.take();
    ended = false;
    const size = (EXTENDING.has(header.type) ? undefined : overrides.size) ?? header.size ?? 0;
    if (!Number.isSafeInteger(size) || size < 0) throw damage('corrupt');
    unpacked.take(size);
    if (EXTENDING.has(header.type)) {
      Allowance.ofBytes(MIB, 'header data for one entry').take(size);
      overrides = { ...overrides, ...overridesOf(header.type, (await bytes.take(size)).toString()) };
    } else {
      entries.take();
      const name = entryName(String(overrides.path ?? header.path));
      const target = String(overrides.linkpath ?? header.linkpath);
      overrides = {};
      left = size;
      place = `in ${name}`;
      const chunks = content();
      if (header.type === 'SymbolicLink') yield { name, link: target, chunks };
      if (header.type === 'Link') yield { name, link: posix.relative(`/${name}/..`, `/${target}`), chunks };
      if (/^(?:Old|Contiguous)?File$/.test(header.type)) yield { name, size, chunks };
      // This waits for a read that a decoder has left under way.
      await chunks.return(undefined);
      while (left) await piece();
      place = `after ${name}`;
    }
    await bytes.take(-size & (BLOCK - 1));
  }
}

const EXTENDING = new Set([
  'ExtendedHeader',
  'OldExtendedHeader',
  'GlobalExtendedHeader',
  'NextFileHasLongPath',
  'NextFileHasLongLinkpath',
]);

/** A long name is cut in the header. If the cut falls after a slash, the file would pass for an empty folder. */
function headerOf(block: Buffer, { path }: Overrides): Header | undefined {
  try {
    const header = new Header(block, 0, path === undefined ? undefined : { path: String(path) });
    return header.cksumValid ? header : undefined;
  } catch {
    return undefined;
  }
}

function overridesOf(type: string, text: string): Overrides {
  if (type === 'GlobalExtendedHeader') return {};
  if (type === 'NextFileHasLongPath') return { path: text.split('\0', 1)[0] };
  if (type === 'NextFileHasLongLinkpath') return { linkpath: text.split('\0', 1)[0] };
  return Object.fromEntries(Object.entries(Pax.parse(text)).filter(([, value]) => value !== undefined));
}
