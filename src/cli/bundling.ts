/** From a node to its bundle: redacted, within its size, and with the verdict on what it holds. */
import { Anonymizer } from '../bundle/anonymize.ts';
import { redactStream, redactText, type Tally } from '../bundle/redact.ts';
import { isContainerLog, withText, type LogReader, type Snapshot } from '../bundle/snapshot.ts';
import { KeptLog, type Pin } from '../bundle/trim.ts';
import { archiveOf, sizeOf } from '../bundle/write.ts';
import { SIGNALS } from '../diagnosers/index.ts';
import { InputError } from '../errors.ts';
import { History, type Streak } from '../logs/history.ts';
import { markdownOf } from '../report/markdown.ts';
import { reportOf } from '../report/report.ts';
import { verdictOf, type Verdict } from '../verdict/verdict.ts';
import { nodeFrom } from './evidence.ts';

export interface BundleOptions {
  maxSize: number;
  since?: number;
  anonymize?: boolean;
  /** Is told how many bytes of logs have been read. */
  progress?: (bytes: number) => void;
}

export interface Bundle {
  archive: Buffer[];
  removed: Tally;
  /** What is missing from it, or was cut. */
  gaps: string[];
}

/** A log is held uncompressed, so this bounds the memory. */
const heldBytes = (maxSize: number): number => Math.max(1.5 * maxSize, 32_000_000);
/** Where room is short, a container's log gets less of it than the node's own. */
const weightOf = ({ name }: KeptLog): number => (isContainerLog(name) ? 1 / 8 : 1);
const SUBJECTS_PINNED = 4;

export async function bundleOf(
  gather: (readLog: LogReader, tally: Tally) => Promise<Snapshot>,
  options: BundleOptions,
): Promise<Bundle> {
  const { maxSize, since, anonymize = false } = options;
  const removed: Tally = {};
  const { logs, whole, found } = await readNode(gather, removed, options);
  const pins = new Map(logs.map((log) => [log, pinsOf(log, whole.node.history, whole)]));
  const redacted = withText(found, redactText);
  const snapshot = anonymize ? anonymized(redacted, logs) : redacted;

  for (let share = heldBytes(maxSize); ;) {
    for (const log of logs) log.trim(share * weightOf(log), pins.get(log) ?? []);
    const cuts = logs
      .filter(({ cutLines }) => cutLines)
      .map(
        ({ name, cutLines }) =>
          `${name}: ${cutLines} lines were cut to bound the bundle's size. Its start, its end and the start of each fault are kept.`,
      );
    const kept = { ...snapshot, gaps: [...snapshot.gaps, ...cuts] };
    let verdict = await verdictOn(kept, logs);
    if (causeOf(verdict) !== causeOf(whole)) {
      kept.gaps.push(`Before it was ${anonymize ? 'anonymized' : 'cut'}, the evidence said: ${causeOf(whole)}.`);
      verdict = await verdictOn(kept, logs);
    }
    const report = markdownOf(reportOf(verdict));
    const entries = logs.map((log): [string, Buffer[]] => [log.name, log.chunks()]);
    const archive = archiveOf({ snapshot: kept, logs: entries, report, removed, since, anonymized: anonymize });
    const size = sizeOf(archive);
    if (size <= maxSize) return { archive, removed, gaps: kept.gaps };
    if (share < 1024)
      throw new InputError(
        `--max-size is too small: with its logs cut to the last lines, this bundle has ${size} bytes`,
      );
    share =
      Math.min(share, Math.max(0, ...logs.map((log) => log.size / weightOf(log)))) * Math.min(0.7, maxSize / size);
  }
}

async function readNode(
  gather: (readLog: LogReader, tally: Tally) => Promise<Snapshot>,
  removed: Tally,
  { maxSize, progress }: BundleOptions,
): Promise<{ logs: KeptLog[]; whole: Verdict; found: Snapshot }> {
  const history = new History();
  const logs: KeptLog[] = [];
  const held = heldBytes(maxSize);
  let read = 0;
  async function* keep(log: KeptLog, blocks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const block of blocks) {
      log.add(block);
      yield block;
      const share = held * weightOf(log);
      if (log.size > 1.25 * share) log.trim(share, pinsOf(log, history));
      progress?.((read += block.length));
    }
  }
  let found: Snapshot | undefined;
  const node = await nodeFrom(async (scan) => {
    const snapshot = await gather(async ({ name, chunks }) => {
      const log = new KeptLog(redactText(name));
      logs.push(log);
      await scan({ name: log.name, chunks: keep(log, redactStream(chunks, removed)) });
      for (let share = held; logs.reduce((sum, { size }) => sum + size, 0) > 2 * held; share *= 0.7) {
        for (const one of logs) one.trim(share * weightOf(one), pinsOf(one, history));
      }
    }, removed);
    // The scan adds gaps of its own, which whoever reads the bundle finds again.
    found = { ...snapshot, gaps: [...snapshot.gaps] };
    return snapshot;
  }, history);
  return { logs, whole: verdictOf(node), found: found ?? node.snapshot };
}

/** Where each signal's latest streaks begin and end; before all, those of the root cause. */
function pinsOf({ name }: KeptLog, history: History, verdict?: Verdict): Pin[] {
  const ends = (streaks: Streak[], rank: number): Pin[] =>
    streaks
      .slice(0, SUBJECTS_PINNED)
      .flatMap(({ first, last }) => [first, last])
      .flatMap(({ source, line }) => (source.name === name ? { line, rank } : []));
  return [
    ...ends(verdict?.findings[0]?.streaks ?? [], 0),
    ...SIGNALS.flatMap((signal) => ends(history.streaks(signal), 3)),
  ];
}

function anonymized(snapshot: Snapshot, logs: KeptLog[]): Snapshot {
  const anonymizer = new Anonymizer();
  anonymizer.learnSnapshot(snapshot);
  for (const log of logs) for (const chunk of log.chunks()) anonymizer.learn(chunk.toString('latin1'));
  for (const log of logs) {
    log.name = anonymizer.text(log.name);
    log.rewrite((bytes) => anonymizer.bytes(bytes));
  }
  return anonymizer.snapshot(snapshot);
}

/** As whoever opens the bundle gets it. */
async function verdictOn(snapshot: Snapshot, logs: KeptLog[]): Promise<Verdict> {
  const node = await nodeFrom(async (scan) => {
    for (const log of logs) await scan({ name: log.name, chunks: log.chunks() });
    return { ...snapshot, gaps: [...snapshot.gaps] };
  });
  return verdictOf(node);
}

function causeOf({ status, findings }: Verdict): string {
  return status === 'broken' ? (findings[0]?.cause.id ?? status) : status;
}
