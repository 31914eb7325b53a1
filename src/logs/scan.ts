import type { LogStream } from '../bundle/snapshot.ts';
import { AnchorFinder } from './anchors.ts';
import { componentOfSource } from './component.ts';
import type { Entry, Stamp } from './entry.ts';
import { lineBlocks, MAX_LINE_BYTES, NEWLINE } from './line-blocks.ts';
import { parseLine } from './parse-line.ts';
import { matchSignal, type Hit, type Signal, type Source } from './signal.ts';
import { secondsBetween } from './stamp.ts';

/** How far from either end of a block a stamped line is looked for. */
const EDGE_BYTES = 16 * 1024;

export interface ScannedLog {
  source: Source;
  /** The stamp of its newest line. */
  end?: Stamp;
}

/** Turns logs into hits, in one streaming pass. */
export class Scanner {
  private readonly finder: AnchorFinder<Signal>;

  constructor(signals: readonly Signal[]) {
    this.finder = new AnchorFinder(signals);
  }

  async scan({ name, chunks }: LogStream, onHit: (hit: Hit) => void): Promise<ScannedLog> {
    const source: Source = { name, reversed: false, interleaved: false };
    const component = componentOfSource(name);
    const order = new OrderWatch();
    let top: Stamp | undefined;
    let bottom: Stamp | undefined;
    let line = 1;
    for await (const block of lineBlocks(chunks)) {
      let start = 0;
      let end = block.indexOf(NEWLINE);
      const pending = new Set<Signal>();
      const advanceTo = (position: number): void => {
        if (position > end && pending.size) {
          const text = block.toString('utf8', start, Math.min(end, start + MAX_LINE_BYTES)).trim();
          const entry = parseLine(text);
          entry.component = component ?? entry.component;
          order.see(entry);
          for (const hit of hitsOn(entry, pending, source, line, text)) onHit(hit);
          pending.clear();
        }
        for (; end >= 0 && position > end; end = block.indexOf(NEWLINE, start)) {
          start = end + 1;
          line++;
        }
      };
      this.finder.find(block, (position, signals) => {
        advanceTo(position);
        for (const signal of signals) pending.add(signal);
      });
      advanceTo(block.length);
      top ??= firstStamp(block.toString('utf8', 0, EDGE_BYTES).split('\n'));
      bottom =
        firstStamp(
          block
            .toString('utf8', Math.max(0, block.length - EDGE_BYTES))
            .split('\n')
            .reverse(),
        ) ?? bottom;
    }
    source.reversed = order.balance ? order.balance < 0 : (secondsBetween(top, bottom) ?? 0) < 0;
    source.interleaved = order.turns > 4;
    return { source, end: source.reversed ? top : bottom };
  }
}

function hitsOn(entry: Entry, signals: Iterable<Signal>, source: Source, line: number, text: string): Hit[] {
  const { stamp, host, program, pid, component, message } = entry;
  const hits: Hit[] = [];
  for (const signal of signals) {
    const values = matchSignal(signal, entry);
    if (values)
      hits.push({ stamp, host, program, pid, component, message, signal, source, line, text, values, fatal: false });
  }
  if (!hits.some(({ signal }) => signal.death)) return hits;
  for (const hit of hits) hit.fatal = true;
  const specific = hits.filter(({ signal }) => !signal.death);
  return specific.length ? specific : hits;
}

function firstStamp(lines: string[]): Stamp | undefined {
  for (const line of lines) {
    const { stamp } = parseLine(line.trim());
    if (stamp) return stamp;
  }
  return undefined;
}

/** Learns from consecutive entries which way a log runs, and whether its components take turns. */
class OrderWatch {
  /** Steps forward in time, less steps back. */
  balance = 0;
  turns = 0;
  private previous?: Entry;

  see(entry: Entry): void {
    if (!entry.stamp) return;
    this.balance += Math.sign(secondsBetween(this.previous?.stamp, entry.stamp) ?? 0);
    if (this.previous && this.previous.component !== entry.component) this.turns++;
    this.previous = entry;
  }
}
