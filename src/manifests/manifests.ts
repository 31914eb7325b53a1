/** The objects in the manifests and dumps that were given as input. */
import { basename } from 'node:path/posix';
import { fact, type Node } from '../node/node.ts';
import { asArray, asRecord, asString, dig, type KeyPath } from '../syntax/values.ts';
import { Source, type Manifest } from './source.ts';
import { splitObjects } from './split.ts';

export type { Manifest };

/** Up to this much text, every object is parsed, so that a syntax error is reported wherever it stands. */
const PARSED_WHOLE = 1024 * 1024;
const MAX_DEPTH = 40;
const MAX_EMBEDDINGS = 2;
const EMBEDDED_KINDS = /\bkind\\?"?: *\\?["']?(?:Pod|(?:Kubelet|KubeProxy|Cluster|Init|Join)Configuration)\b/;

const givenSources = fact(({ snapshot }): Source[] =>
  snapshot.documents.flatMap(({ name, bytes }) =>
    splitObjects(new TextDecoder().decode(bytes)).map((part) => new Source(name, part)),
  ),
);

/** With the files that objects carry: Cluster API's and cloud-init's, Ansible's, a ConfigMap's. */
const sources = fact((node): Source[] => withEmbedded(givenSources(node), MAX_EMBEDDINGS));

/**
 * The objects whose text matches, and perhaps their neighbours in a list. Only a preflight reads them: they are not known
 * to be on the node.
 */
export function manifestsLike(node: Node, ...patterns: RegExp[]): Manifest[] {
  if (node.target === undefined) return [];
  const fits = ({ part: { text, listed } }: Source): boolean =>
    patterns.every(
      (pattern) =>
        pattern.test(text) || (listed && pattern.test(`apiVersion: ${listed.apiVersion}\nkind: ${listed.kind}\n`)),
    );
  return sources(node).flatMap((source) => (fits(source) ? source.manifests : []));
}

export function manifestsOfKind(node: Node, kind: string, ...patterns: RegExp[]): Manifest[] {
  return manifestsLike(node, new RegExp(String.raw`kind"?: *["']?${kind}(?:List)?\b`), ...patterns).filter(
    (manifest) => manifest.kind === kind,
  );
}

/** The objects of the files whose own name matches. */
export function manifestsNamed(node: Node, pattern: RegExp): Manifest[] {
  return givenSources(node).flatMap((source) => (pattern.test(basename(source.name)) ? source.manifests : []));
}

/** Each file that was not wholly read, with the first reason. Ask last: of a large input, it knows what was parsed. */
export function unreadFiles(node: Node): Map<string, string> {
  const { documents } = node.snapshot;
  const small = documents.reduce((sum, { bytes }) => sum + bytes.length, 0) <= PARSED_WHOLE;
  const read = new Set<string>();
  const unread = new Map<string, string>();
  for (const source of sources(node)) {
    if (!small || source.manifests.length || source.part.text.includes('items')) read.add(source.name);
    if (source.problem && !unread.has(source.name)) unread.set(source.name, source.problem);
  }
  if (!read.size || documents.some(({ bytes }) => !bytes.length)) {
    for (const { name, bytes } of documents)
      if ((!read.size || !bytes.length) && !unread.has(name)) unread.set(name, 'it holds no object');
  }
  return unread;
}

/** `Ingress shop/web` */
export function showManifest({ kind = 'object', namespace, name }: Manifest): string {
  return `${kind} ${[namespace, name].filter(Boolean).join('/')}`.trim();
}

/** The place of every value at any depth that passes the test. */
export function findIn(
  data: unknown,
  test: (value: unknown, key: string | number) => boolean,
  path: KeyPath = [],
): KeyPath[] {
  if (path.length > MAX_DEPTH) return [];
  const entries = Array.isArray(data) ? [...asArray(data).entries()] : Object.entries(asRecord(data));
  return entries.flatMap(([key, value]) => (test(value, key) ? [[...path, key]] : findIn(value, test, [...path, key])));
}

function withEmbedded(outer: Source[], levels: number): Source[] {
  if (!levels || !outer.length) return outer;
  const carriers = outer.filter(({ part: { text } }) => EMBEDDED_KINDS.test(text) && !isOneRunningPod(text));
  return [
    ...outer,
    ...withEmbedded(
      carriers.flatMap(({ manifests }) => manifests.flatMap(embeddedIn)),
      levels - 1,
    ),
  ];
}

/** The bulk of most dumps. */
function isOneRunningPod(text: string): boolean {
  return text.includes('qosClass') && !/kind"?: *"?\w*List\b/.test(text);
}

function embeddedIn(manifest: Manifest): Source[] {
  const isFile = (value: unknown, key: string | number): boolean =>
    typeof value === 'string' &&
    !String(key).includes('last-applied') &&
    value.includes('\n') &&
    EMBEDDED_KINDS.test(value);
  return findIn(manifest.data, isFile).flatMap((path) => {
    const holder = asRecord(dig(manifest.data, path.slice(0, -1)));
    const destination = asString(holder.path ?? holder.dest) ?? String(path.at(-1));
    const at = manifest.cite(path);
    const literal = !at.excerpt && /\|[-+\d]{0,2}(?: +#.*)?$/.test(at.text);
    return splitObjects(String(dig(manifest.data, path))).map(
      (part) =>
        new Source(
          at.source,
          { ...part, line: at.line + (literal ? part.line : 0) },
          { destination, quotedAt: literal ? undefined : at },
        ),
    );
  });
}
