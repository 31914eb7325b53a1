import {
  MAX_FILE_BYTES,
  type CommandRecord,
  type FileRecord,
  type LogReader,
  type Snapshot,
} from '../../bundle/snapshot.ts';
import { InputError, reasonOf } from '../../errors.ts';
import { collect, type CollectOptions } from '../collect.ts';
import { within } from '../deadline.ts';
import type { Depth, Host } from '../host.ts';
import { Inspector, systemReason } from './inspector.ts';
import { Session, type Exit } from './session.ts';

/** When the node ends a program by itself, should the connection be lost. The collector gives up sooner. */
const SECONDS = { command: 30, stream: 3600 };
const NOT_FOUND = 127;
/** The usual deadlines suit a host that tells the time within this. */
const PROMPT_MILLISECONDS = 100;
const MAX_PATIENCE = 15;

/** A machine that is reached with the user's ssh. Its shell starts in /, and every path is sent as `./PATH`. */
export class SshHost implements Host {
  readonly live = true;
  readonly privileged: boolean;
  private readonly inspector: Inspector;

  constructor(
    private readonly session: Session,
    readonly patience: number = 1,
  ) {
    this.privileged = session.privileged;
    this.inspector = new Inspector(session, patience);
  }

  inspect(path: string, depth: Depth): Promise<FileRecord> {
    return this.inspector.inspect(path, depth);
  }

  async *read(path: string, start: number): AsyncGenerator<Buffer> {
    const reason = failureOf(yield* this.session.run(['tail', '-c', `+${start + 1}`, `.${path}`], SECONDS.stream));
    if (reason) throw new Error(systemReason(reason));
  }

  async run(argv: string[], stop: AbortSignal): Promise<CommandRecord> {
    const [program = '', ...args] = argv;
    // Through env, so that a name from the node's files is never one of the shell's own commands.
    const words = ['env', '--', program.replace(/^\//, './'), ...args];
    const output = this.session.run(words, SECONDS.command * this.patience, stop);
    const chunks: Buffer[] = [];
    for (let size = 0; size <= MAX_FILE_BYTES;) {
      const { done, value } = await output.next();
      if (done) {
        const exitCode = value.code === NOT_FOUND ? undefined : value.code;
        return { argv, bytes: Buffer.concat(chunks), exitCode, reason: failureOf(value) };
      }
      chunks.push(value);
      size += value.length;
    }
    return { argv, bytes: Buffer.concat(chunks, MAX_FILE_BYTES), reason: 'its output was cut at 4 MiB' };
  }

  async *journal(args: string[], stop: AbortSignal): AsyncGenerator<Buffer> {
    const reason = failureOf(yield* this.session.run(['journalctl', ...args], SECONDS.stream, stop));
    if (reason) throw new Error(reason);
  }

  async now(): Promise<number> {
    const { bytes, reason } = await within(
      SECONDS.command * this.patience,
      this.run(['date', '+%s%3N'], new AbortController().signal),
    );
    if (reason || !/^\d+\n$/.test(String(bytes))) throw new Error(`date: ${reason ?? 'no time in its output'}`);
    return Number(String(bytes));
  }
}

/** The node's clock is read last, so evidence that a lost connection has thinned never gets a verdict. */
export async function collectOverSsh(
  host: string,
  attended: boolean,
  readLog: LogReader,
  options?: CollectOptions,
): Promise<Snapshot> {
  const session = await Session.open(host, attended);
  try {
    const snapshot = await collect(new SshHost(session, await patienceWith(session)), readLog, options);
    if (!session.privileged) {
      const why = session.sudoRefusal || 'no reason given';
      snapshot.gaps.unshift(
        `sudo -n failed (${why}), so evidence is missing. Log in as root, or allow sudo without a password.`,
      );
    }
    return snapshot;
  } catch (error) {
    session.check();
    throw new InputError(`cannot read ${host}: ${reasonOf(error)}`, { cause: error });
  } finally {
    session.close();
  }
}

/** An overloaded node is slow at everything, which is not the same as a hung mount or a stuck daemon. */
async function patienceWith(session: Session): Promise<number> {
  const began = performance.now();
  await new SshHost(session).now();
  return Math.min(MAX_PATIENCE, Math.ceil((performance.now() - began) / PROMPT_MILLISECONDS));
}

function failureOf({ code, said }: Exit): string | undefined {
  if (code === NOT_FOUND) return 'not installed';
  return code === 0 ? undefined : said || `exit code ${code}`;
}
