/** From `fleet`'s inputs and its file of hosts to the nodes that it examines. */
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileChunks, folderTree } from '../../bundle/entries.ts';
import { bytesOf } from '../../bundle/input/bytes.ts';
import { opening } from '../../bundle/input/decode.ts';
import { DOCUMENT_NAME } from '../../bundle/input/documents.ts';
import { ARCHIVE_NAME } from '../../bundle/input/loose.ts';
import { LAYOUTS } from '../../bundle/input/places.ts';
import { MANIFEST_NAME } from '../../bundle/manifest.ts';
import { InputError, reasonOf } from '../../errors.ts';
import { tell } from '../output.ts';

export interface Subject {
  kind: 'host' | 'input';
  /** The host, or the path. */
  source: string;
  /** Which node, in an input that holds several. */
  node?: string;
  /** Why there is nothing to read. */
  failure?: string;
}

const MAX_HOSTS_BYTES = 4 * 1024 * 1024;
/** Links can make a folder contain itself. */
const MAX_DEPTH = 4;
/** What the playbook leaves for a host that gave no bundle. It holds the reason. */
const FAILED = /\.failed$/;
const NOT_EVIDENCE = /^(?:README|(?:SHA\d+|MD5)SUMS)|\.(?:md|sha\d+|md5|asc|sig)$/i;
const HIDDEN = /^(?:\.|(?:__MACOSX|lost\+found|Thumbs\.db)$)/;
const byName = new Intl.Collator('en', { numeric: true }).compare;

export async function hostsIn(file: string): Promise<Subject[]> {
  const chunks = file === '-' ? process.stdin : fileChunks(file, file);
  const text = await opening(file, chunks, [], async ({ kind, bytes }) => {
    const all = kind === 'text' ? await bytesOf(bytes.rest(), MAX_HOSTS_BYTES) : undefined;
    if (!all) throw new InputError('it is not a list of hosts, one a line, of at most 4 MiB');
    return all.toString();
  }).catch((error: unknown) => {
    throw new InputError(`--hosts ${file}: ${reasonOf(error)}`);
  });
  const lines = text.split(/[\r\n]/).map((line) => (line.split('#', 1)[0] ?? '').trim());
  // An inventory's [group] names no host; kubectl's `-o name` puts node/ before each.
  const hosts = lines.filter((line) => line && !/^\[[\w-]+\]$/.test(line)).map((line) => line.replace(/^node\//, ''));
  if (!hosts.length) throw new InputError(`--hosts ${file}: it names no host`);
  return hosts.map((source) => ({ kind: 'host', source }));
}

/** An input is one node's evidence, or a folder of such. */
export async function subjectsOf(source: string, depth: number = 0): Promise<Subject[]> {
  const failed = (failure: string): Subject[] => [{ kind: 'input', source, failure }];
  try {
    if (FAILED.test(source)) return failed(`no bundle was collected: ${(await readFile(source, 'utf8')).trim()}`);
    const isFolder = source !== '-' && (await stat(source)).isDirectory();
    if (!isFolder || depth >= MAX_DEPTH || (await isOneBundle(source, depth))) return [{ kind: 'input', source }];
    const subjects: Subject[] = [];
    const names = new Set((await readdir(source)).filter((name) => !HIDDEN.test(name)).sort(byName));
    // A bundle beside such a note is from an earlier run.
    for (const name of names) if (FAILED.test(name)) names.delete(name.replace(FAILED, '.tar.gz'));
    for (const name of names) {
      const path = join(source, name);
      if (NOT_EVIDENCE.test(name) || DOCUMENT_NAME.test(name)) tell(`${path} is no bundle, and was left out`);
      else subjects.push(...(await subjectsOf(path, depth + 1)));
    }
    return subjects.length ? subjects : failed(`${source} holds no bundle`);
  } catch (error) {
    return failed(`cannot read ${source}: ${reasonOf(error)}`);
  }
}

/** Loose logs are a node each at the top, and one node's in a folder below it. */
async function isOneBundle(folder: string, depth: number): Promise<boolean> {
  const { names = [] } = await folderTree(folder, []);
  const places = new Set(names.flatMap((name) => LAYOUTS.flatMap(({ marker }) => marker.exec(name)?.[1] ?? [])));
  const own = names.includes(MANIFEST_NAME) && names.includes('SHA256SUMS');
  if (own || [...places].some((place) => !place || place.startsWith('host-collectors/'))) return true;
  return depth > 0 && !places.size && !names.some((name) => ARCHIVE_NAME.test(name) || FAILED.test(name));
}
