/** Copies of this program that examine bundles, one at a time each. A subject and its reports are a line of JSON. */
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { unreadReport, type FleetReport } from '../../report/fleet.ts';
import { jsonOf } from '../output.ts';
import { examine } from './examine.ts';
import type { Subject } from './subjects.ts';

interface Worker {
  /** Undefined if it has died. */
  ask(question: string): Promise<string | undefined>;
  end(): void;
}

/** Starts as many as are asked at once. */
export class Workers {
  private readonly idle: Worker[] = [];

  async examine(subject: Subject, target: number | undefined): Promise<FleetReport[]> {
    const worker = this.idle.pop() ?? startWorker();
    const answer = await worker.ask(lineOf({ subject, target }));
    if (!answer?.endsWith(']')) return [unreadReport(subject.source, 'the process that was reading it died')];
    this.idle.push(worker);
    return JSON.parse(answer) as FleetReport[];
  }

  end(): void {
    for (const worker of this.idle.splice(0)) worker.end();
  }
}

export async function work(): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { subject, target } = JSON.parse(line) as { subject: Subject; target?: number };
    process.stdout.write(`${lineOf(await examine(subject, target))}\n`);
  }
}

function startWorker(): Worker {
  // The packaged executable holds its script.
  const script = process.argv.slice(1, 2).filter((path) => !path.startsWith('/$bunfs/'));
  const child = spawn(process.execPath, [...script, 'fleet', '--worker'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout });
  const answers = lines[Symbol.asyncIterator]();
  child.on('error', () => lines.close());
  child.stdin.on('error', () => undefined);
  return {
    async ask(question) {
      child.stdin.write(`${question}\n`);
      return (await answers.next()).value as string | undefined;
    },
    end: () => child.stdin.end(),
  };
}

/** Some releases of readline also break at Unicode's separators. */
function lineOf(value: unknown): string {
  return jsonOf(value).replaceAll('\n', '');
}
