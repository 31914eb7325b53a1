/** Faults in a manifest that the kubelet refuses for certain. Its YAML 1.1 parser accepts some things that ours does not. */
import type { SyntaxProblem, YamlFile } from '../syntax/yaml-file.ts';
import { asArray, asRecord, showPath, type KeyPath } from '../syntax/values.ts';
import { expand } from './api-references.ts';
import { servesApi } from './static-pods.ts';

const REFUSED_BY_BOTH =
  /^(?:Tabs are not allowed as indentation|Nested mappings are not allowed|All (?:mapping|sequence) items must start at the same column|Implicit keys need to be on a single line)/;
const STRINGS = ['command.*', 'args.*', 'env.*.value'].map((path) => `containers.*.${path}`);

export function manifestFault(yaml: YamlFile): SyntaxProblem | undefined {
  if (yaml.problem) return tabbedLine(yaml) ?? (REFUSED_BY_BOTH.test(yaml.problem.message) ? yaml.problem : undefined);
  const at = (key: KeyPath, message: string): SyntaxProblem => ({ ...yaml.cite(key), message });
  const { kind } = asRecord(yaml.data);
  // A file with nothing in it stops no pod, unless the control plane's stood there.
  if (yaml.data === undefined || yaml.data === null) {
    return servesApi(yaml.file.path) ? at([], 'it is empty') : undefined;
  }
  if (typeof kind !== 'string') return at([], 'it has no "kind: Pod"');
  if (kind !== 'Pod') return at(['kind'], `it is a ${kind}, and only a Pod can be static`);
  if (!asArray(yaml.get(['spec', 'containers'])).length) return at(['spec'], 'it has no list of containers');
  const unquoted = STRINGS.flatMap((path) => expand(yaml.data, ['spec'], path)).find((key) =>
    isNoString(yaml.get(key)),
  );
  return unquoted && at(unquoted, `${showPath(unquoted)} must be a string, in quotes`);
}

/** The line at which parsing fails, or the one after it, if a tab indents it. */
export function tabbedLine({ file, problem }: YamlFile): SyntaxProblem | undefined {
  if (!problem || /^\s*[{[]/.test(file.text)) return undefined;
  const line = [problem.line, problem.line + 1].find((number) => /^\t\s*[^\s#]/.test(file.lines[number - 1] ?? ''));
  return line ? { ...file.cite(line), message: 'a tab indents it, where YAML needs spaces' } : undefined;
}

function isNoString(value: unknown): boolean {
  return typeof value === 'boolean' || Number.isInteger(value) || (typeof value === 'object' && value !== null);
}
