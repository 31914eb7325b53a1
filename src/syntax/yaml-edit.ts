/** The smallest text changes that set, add or remove one thing in YAML or JSON. Comments and layout stay. */
import { Document, isCollection, isMap, isPair, isSeq, stringify, type ParsedNode } from 'yaml';
import type { Splice } from './text-file.ts';
import type { KeyPath } from './values.ts';
import { pairsNamed, type YamlFile, type YamlPair } from './yaml-file.ts';

type Item = YamlPair | ParsedNode;
type Collection = ParsedNode & { items: Item[]; flow?: boolean };

/** Sets the value at `path`, adding the maps that lead to it. Where a key stands twice, both change. */
export function setYaml(yaml: YamlFile, path: KeyPath, value: unknown): Splice[] {
  return setWithin(yaml, yaml.root, path, value);
}

/** Adds an item at the end of the list at `path`, and the list too if there is none. */
export function appendYaml(yaml: YamlFile, path: KeyPath, values: unknown[]): Splice[] {
  const list = nodeAt(yaml, path);
  if (!isSeq(list) || !list.items.length) return setYaml(yaml, path, values);
  const items = values.map((value) => inline(yaml, value));
  const last = endOf(list.items.at(-1) as Item);
  if (list.flow) return [{ start: last, end: last, text: items.map((item) => `, ${item}`).join('') }];
  const lines = items.map((item) => `${indentAt(yaml, list.range[0])}- ${item}`);
  return [yaml.file.insertAfter(lastLine(yaml, last), lines)];
}

/** Removes these keys or items, and any map or list that they leave empty. */
export function removeYaml(yaml: YamlFile, paths: KeyPath[]): Splice[] {
  return isCollection(yaml.root) ? removeWithin(yaml, yaml.root as Collection, paths, true).splices : [];
}

function setWithin(yaml: YamlFile, node: ParsedNode | null, [key = '', ...rest]: KeyPath, value: unknown): Splice[] {
  const nested = rest.reduceRight((inner, name) => ({ [name]: inner }), value);
  if (!isCollection(node)) return [yaml.file.append([entry(yaml, key, nested)])];
  const items = itemsAt(node as Collection, key);
  if (!items.length) return [addEntry(yaml, node as Collection, entry(yaml, key, nested))];
  return items.flatMap((item) => {
    const child = childOf(item);
    if (rest.length && isCollection(child)) return setWithin(yaml, child, rest, value);
    const text = inline(yaml, nested);
    const written = child && child.range[1] > child.range[0] && !isBlock(child);
    const end = yaml.file.text.slice(0, endOf(item)).trimEnd().length;
    if (child && (written || !isPair(item))) return [{ start: child.range[0], end, text }];
    const start = (item as YamlPair).key.range[1];
    return [{ start, end: Math.max(end, yaml.file.text.indexOf(':', start) + 1), text: `: ${text}` }];
  });
}

function addEntry(yaml: YamlFile, map: Collection, text: string): Splice {
  const [first] = map.items;
  const last = map.items.at(-1);
  if (!first || !last) return { start: map.range[0] + 1, end: map.range[0] + 1, text };
  const start = startOf(first);
  if (!map.flow) return yaml.file.insertAfter(lastLine(yaml, endOf(last)), [indentAt(yaml, start) + text]);
  const line = yaml.file.lineAt(start);
  if (line === yaml.file.lineAt(map.range[0])) return { start, end: start, text: `${text}, ` };
  return yaml.file.insertAfter(line - 1, [`${indentAt(yaml, start)}${text},`]);
}

function removeWithin(
  yaml: YamlFile,
  node: Collection,
  paths: KeyPath[],
  keep: boolean,
): { splices: Splice[]; emptied: boolean } {
  const doomed = new Set<Item>();
  const splices: Splice[] = [];
  for (const key of new Set(paths.map(([first = '']) => first))) {
    const below = paths.filter(([first]) => first === key).map((path) => path.slice(1));
    for (const item of itemsAt(node, key)) {
      const child = childOf(item);
      if (below.some((path) => !path.length)) doomed.add(item);
      else if (isCollection(child)) {
        const inner = removeWithin(yaml, child as Collection, below, false);
        if (inner.emptied) doomed.add(item);
        splices.push(...inner.splices);
      }
    }
  }
  if (!keep && doomed.size > 0 && doomed.size === node.items.length) return { splices: [], emptied: true };
  for (const item of doomed) splices.push(removal(yaml, node, item, doomed));
  return { splices, emptied: false };
}

function removal(yaml: YamlFile, node: Collection, item: Item, doomed: Set<Item>): Splice {
  const { file } = yaml;
  const index = node.items.indexOf(item);
  const next = node.items.slice(index + 1).find((other) => !doomed.has(other));
  const start = isSeq(node) && !node.flow ? file.text.lastIndexOf('-', startOf(item) - 1) : startOf(item);
  const line = file.lineAt(start);
  const opensLine = file.text.slice(file.lineStart(line), start).trim() === '';
  if (opensLine && !node.flow) return file.deleteLines(line, lastLine(yaml, endOf(item)));
  if (next) return { start, end: startOf(next), text: '' };
  const previous = node.items.slice(0, index).findLast((other) => !doomed.has(other));
  return { start: previous ? endOf(previous) : start, end: endOf(item), text: '' };
}

function nodeAt(yaml: YamlFile, path: KeyPath): ParsedNode | null {
  return path.reduce<ParsedNode | null>((node, key) => {
    const item = isCollection(node) ? itemsAt(node as Collection, key).at(-1) : undefined;
    return item ? childOf(item) : null;
  }, yaml.root);
}

function itemsAt(node: Collection, key: string | number): Item[] {
  if (isMap(node)) return pairsNamed(node, key);
  return typeof key === 'number' ? node.items.slice(key, key + 1) : [];
}

function childOf(item: Item): ParsedNode | null {
  return isPair(item) ? item.value : item;
}

function isBlock(node: ParsedNode): boolean {
  return isCollection(node) && !node.flow;
}

function startOf(item: Item): number {
  return (isPair(item) ? item.key : item).range[0];
}

/** Where the item's own text ends. A block collection's range would include the comments after it. */
function endOf(item: Item): number {
  const node = isPair(item) ? (item.value ?? item.key) : item;
  const last = isBlock(node) ? (node as Collection).items.at(-1) : undefined;
  return last ? endOf(last) : node.range[1];
}

function lastLine(yaml: YamlFile, end: number): number {
  return yaml.file.lineAt(yaml.file.text.slice(0, end).trimEnd().length);
}

function indentAt(yaml: YamlFile, offset: number): string {
  return yaml.file.text.slice(yaml.file.lineStart(yaml.file.lineAt(offset)), offset).replace(/\S/g, ' ');
}

function entry(yaml: YamlFile, key: string | number, value: unknown): string {
  return `${yaml.isJson ? JSON.stringify(key) : stringify(key).trim()}: ${inline(yaml, value)}`;
}

/** On one line, and quoted so that it means the same inside a flow collection and to a YAML 1.1 reader. */
function inline(yaml: YamlFile, value: unknown): string {
  if (yaml.isJson) return JSON.stringify(value);
  const list = new Document([value], { flow: true, compat: 'yaml-1.1' });
  return list.toString({ lineWidth: 0, flowCollectionPadding: false }).trim().slice(1, -1);
}
