/** One part of a file, parsed when it is first asked for. */
import { TextFile, type Citation } from '../syntax/text-file.ts';
import { asArray, asRecord, asString, dig, type KeyPath } from '../syntax/values.ts';
import { YamlFile } from '../syntax/yaml-file.ts';
import { isJson, listedBy, type Part } from './split.ts';
import { hasBareTag, UNRENDERED, withoutTags } from './template.ts';

/** A Kubernetes object, or any other top-level value, such as an Ansible play or a patch. */
export interface Manifest {
  data: unknown;
  apiVersion?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  /** The API server has stored it: it comes from a dump. */
  live: boolean;
  source: Source;
  cite: (path: KeyPath) => Citation;
}

/** The YAML parser takes some seconds for this much. */
const MAX_YAML_CHARACTERS = 3 * 1024 * 1024;
const MAX_FLOW_CHARACTERS = 64 * 1024;
const MAX_LIST_DEPTH = 20;
const MAX_CITED_CHARACTERS = 300;

export class Source {
  /** Why it could not be read, or not all of it. Known once `manifests` has been asked for. */
  problem?: string;
  /** It was read around its template tags. */
  templated = false;
  private parsed?: Manifest[];
  private yaml?: YamlFile;

  constructor(
    readonly name: string,
    readonly part: Part,
    /** For the text of a file inside another object: where that file goes, and the one line that holds it, if it is quoted. */
    readonly embedding?: { destination: string; quotedAt?: Citation },
  ) {}

  get manifests(): Manifest[] {
    return (this.parsed ??= this.flatten(this.parse(), [], this.part.listed));
  }

  private parse(): unknown {
    const { text } = this.part;
    try {
      if (isJson(text)) return JSON.parse(text);
    } catch {
      // A short one may be a template, and the YAML parser tells the line.
      if (text.length > MAX_FLOW_CHARACTERS) return this.refuse('it is not whole JSON');
    }
    if (text.length > MAX_YAML_CHARACTERS) return this.refuse('one object of more than 3 MiB is too large to check');
    this.yaml = this.asYaml(text);
    if (this.yaml.problem ? /\{[{%]/.test(text) : hasBareTag(text) && hasTagAsKey(this.yaml)) this.readAsTemplate();
    const { problem, data } = this.yaml;
    if (problem && this.templated) return this.refuse('it is a template that cannot be read unrendered');
    if (problem) return this.refuse(`it does not parse at line ${this.part.line + problem.line - 1}`);
    return asJson(data) === undefined ? this.refuse('an alias in it holds itself') : data;
  }

  private refuse(problem: string): undefined {
    this.problem = problem;
  }

  private readAsTemplate(): void {
    const { text, partial } = withoutTags(this.part.text);
    this.templated = true;
    this.yaml = this.asYaml(text);
    const versions = text.match(/^apiVersion:.*/gm) ?? [];
    const chosen = versions.length > 1 || !!versions[0]?.includes(UNRENDERED);
    if (chosen) delete asRecord(this.yaml.data).apiVersion;
    if (partial || chosen) this.problem = 'it is a template, and only what it spells out was checked';
  }

  private asYaml(text: string): YamlFile {
    return new YamlFile(new TextFile(this.name, Buffer.from(text)));
  }

  private flatten(data: unknown, path: KeyPath, listed: Part['listed']): Manifest[] {
    if (path.length > MAX_LIST_DEPTH) return [];
    if (Array.isArray(data)) return data.flatMap((item, index) => this.flatten(item, [...path, index], listed));
    if (typeof data !== 'object' || data === null) return [];
    const text = (...key: string[]): string | undefined => asString(dig(data, key));
    const [apiVersion, kind] = [text('apiVersion') ?? listed?.apiVersion, text('kind') ?? listed?.kind];
    if (kind?.endsWith('List') && 'items' in data)
      return this.flatten(asArray(data.items), [...path, 'items'], listedBy(apiVersion, kind));
    const [name, namespace] = [text('metadata', 'name'), text('metadata', 'namespace')];
    const cite = (key: KeyPath): Citation => this.cite([...path, ...key]);
    return [{ data, apiVersion, kind, name, namespace, live: !!text('metadata', 'uid'), source: this, cite }];
  }

  private cite(path: KeyPath): Citation {
    const { line } = (this.yaml ??= this.asYaml(this.part.text)).cite(path);
    const text = (this.part.text.split('\n', line)[line - 1] ?? '').trim().slice(0, MAX_CITED_CHARACTERS);
    const quotedAt = this.embedding?.quotedAt;
    return quotedAt ? { ...quotedAt, excerpt: text } : { source: this.name, line: this.part.line + line - 1, text };
  }
}

/** `name: {{ x }}` is valid YAML too: a map whose key is a map. */
function hasTagAsKey({ data }: YamlFile): boolean {
  return !!asJson(data)?.includes('{"{');
}

/** Undefined for data with a cycle. */
function asJson(data: unknown): string | undefined {
  try {
    return JSON.stringify(data ?? null);
  } catch {
    return undefined;
  }
}
