/** Builds archives as the collectors do. A file is its content, or `{ link }`. */
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { loadNode } from '../../src/cli/evidence.ts';
import { verdictOf } from '../../src/verdict/verdict.ts';
import { JOURNALS } from '../support/cases.ts';
import { put, scratch } from '../support/scratch.ts';

export const fixture = (path) => readFileSync(join(JOURNALS, path), 'utf8');

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [folder + name, content]));

export const reversed = (files) => Object.fromEntries(Object.entries(files).reverse());

export function tarHeader(fields) {
  const block = Buffer.alloc(512);
  const needsPax = new Header({ mode: 0o644, type: 'File', ...fields }).encode(block);
  return needsPax ? Buffer.concat([new Pax({ ...fields, uid: undefined }).encode(), block]) : block;
}

export function tar(files) {
  const blocks = Object.entries<any>(files).flatMap(([path, content]) => {
    if (typeof content.link === 'string')
      return tarHeader({ path, size: 0, type: content.type ?? 'SymbolicLink', linkpath: content.link });
    const bytes = Buffer.from(content);
    return [tarHeader({ path, size: bytes.length }), bytes, Buffer.alloc(-bytes.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

const littleEndian = (...fields) =>
  Buffer.concat(
    fields.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }),
  );

export function zip(files, flags = 0) {
  const body: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of Object.entries<any>(files)) {
    const isLink = typeof content.link === 'string';
    const [name, bytes] = [Buffer.from(path), Buffer.from(isLink ? content.link : content)];
    const packed = deflateRawSync(bytes);
    const sizes = littleEndian([4, crc32(bytes)], [4, packed.length], [4, bytes.length], [4, name.length]);
    const common = Buffer.concat([littleEndian([2, 20], [2, flags], [2, 8], [4, 0]), sizes]);
    const tail = littleEndian([6, 0], [2, 0], [2, isLink ? 0o120777 : 0o100644], [4, offset]);
    body.push(Buffer.concat([Buffer.from('PK\x03\x04'), common, name, packed]));
    directory.push(Buffer.concat([Buffer.from('PK\x01\x02\x14\x03'), common, tail, name]));
    offset += body.at(-1)!.length;
  }
  const listing = Buffer.concat(directory);
  const end = littleEndian([4, 0], [2, body.length], [2, body.length], [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...body, listing, Buffer.from('PK\x05\x06'), end]);
}

export function folder(files) {
  const top = scratch();
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    if (typeof content.link === 'string') symlinkSync(content.link, join(top, path));
    else put(top, { [path]: content });
  }
  return top;
}

export function saved(bytes, name = 'input') {
  const path = join(scratch(), name);
  writeFileSync(path, bytes);
  return path;
}

/** The root cause or else the status, with the snapshot and the names of the logs that were read. */
export async function outcome(input, options = {}) {
  const node = await loadNode([input], options);
  const { status, findings, missing } = verdictOf(node);
  const logs = node.history.logs.map(({ source }) => source.name).sort();
  const text = (path) => node.files.read(path)?.text;
  return { cause: status === 'broken' ? findings[0]!.cause.id : status, missing, logs, text, node, ...node.snapshot };
}
