import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Scanner } from '../../src/logs/scan.ts';

export const FORMATS = join(import.meta.dirname, 'formats');
export const format = (name) => readFileSync(join(FORMATS, `${name}.txt`));

/** The lines of a kubelet run that ends on swap. */
export const SIGNALS = {
  started: { anchors: ['Started kubelet'], from: ['kubelet'] },
  version: { anchors: ['Kubelet version'], pattern: /kubeletVersion="(?<version>[^"]+)"/, from: ['kubelet'] },
  swap: { anchors: ['running with swap on is not supported'], pattern: /set (?<subject>--[\w-]+) flag to false/ },
  death: { anchors: ['command failed', ']: panic: '], pattern: /"command failed"|^panic: /, death: true },
  exited: { anchors: ['ain process exited', 'Failed with result'], from: ['kubelet', 'runtime'], lastWords: true },
};

export function chunksOf(bytes, size) {
  const chunks = [];
  for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += size())));
  return chunks;
}

/** Each hit has the `name` of its signal. */
export async function scan(log, signals = SIGNALS, size = Infinity) {
  const hits = [];
  const names = new Map(Object.entries(signals).map(([name, signal]) => [signal, name]));
  const scanned = await new Scanner(Object.values(signals)).scan(
    { name: 'log', chunks: chunksOf(Buffer.from(log), () => size) },
    (hit) => hits.push(Object.assign(hit, { name: names.get(hit.signal) })),
  );
  return { hits, ...scanned };
}
