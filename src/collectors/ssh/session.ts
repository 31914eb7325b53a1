/** One ssh connection, and the programs that run through it. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { errorCode, InputError, reasonOf } from '../../errors.ts';
import { destinationArguments } from './destination.ts';
import { GREETING, ID_DIGITS, LOGIN, MARK, PING, signalJob, startJob } from './remote-shell.ts';

/** Someone at a terminal may have a password to type, or a key to touch. */
const LOGIN_SECONDS = { unattended: 30, attended: 120 };
const SILENCE_SECONDS = 30;
/** A program whose output is not being read is paused at this many bytes. */
const HELD_BYTES = 2 * 1024 * 1024;

export interface Exit {
  code: number;
  /** The first line of its standard error. */
  said: string;
}

interface Job {
  chunks: Buffer[];
  held: number;
  paused?: boolean;
  exit?: Exit;
  wake?: () => void;
}

export class Session {
  privileged = false;
  /** What `sudo -n` said, if it failed. */
  sudoRefusal?: string;
  private readonly ssh: ChildProcessWithoutNullStreams;
  private readonly jobs = new Map<string, Job>();
  private readonly ticker = setInterval(() => this.tick(), 1000);
  private started = 0;
  private silentSeconds = 0;
  private ready = false;
  private lastWords = '';
  private failure?: InputError;
  private onLogin?: () => void;

  private constructor(
    private readonly host: string,
    destination: string[],
    private readonly attended: boolean,
  ) {
    const options = ['-T', '-o', 'ClearAllForwardings=yes', ...(attended ? [] : ['-o', 'BatchMode=yes'])];
    // In this process group, so that it can ask at the terminal, and hears Ctrl-C.
    this.ssh = spawn('ssh', [...options, ...destination, LOGIN]);
    this.ssh.on('error', (error) =>
      this.fail(errorCode(error) === 'ENOENT' ? 'ssh is not installed' : reasonOf(error)),
    );
    const ended = (code: number | null): void => this.fail(this.lastWords || `ssh ended with status ${code}`);
    // A ProxyCommand or a ControlPersist master can keep the pipes open.
    this.ssh.on('close', ended).on('exit', (code) => setTimeout(ended, 1000, code).unref());
    this.ssh.stdin.on('error', () => undefined).write(GREETING);
    createInterface({ input: this.ssh.stdout }).on('line', (line) => this.hear(line));
    createInterface({ input: this.ssh.stderr }).on('line', (line) => (this.lastWords = line.trim() || this.lastWords));
  }

  static async open(host: string, attended: boolean): Promise<Session> {
    const session = new Session(host, destinationArguments(host), attended);
    await new Promise<void>((resolve) => (session.onLogin = resolve));
    session.check();
    return session;
  }

  /** Throws if the connection has failed. */
  check(): void {
    if (this.failure) throw this.failure;
  }

  /** The program's output as it comes, and then how it ended. The node itself ends it after `seconds`. */
  async *run(argv: string[], seconds: number, stop?: AbortSignal): AsyncGenerator<Buffer, Exit> {
    const id = String(++this.started).padStart(ID_DIGITS, '0');
    const job: Job = { chunks: [], held: 0 };
    const end = (): void => {
      if (this.jobs.delete(id)) this.send(signalJob(id, 'KILL'));
      job.wake?.();
    };
    stop?.throwIfAborted();
    stop?.addEventListener('abort', end);
    this.jobs.set(id, job);
    this.send(startJob(id, seconds, argv));
    try {
      for (;;) {
        stop?.throwIfAborted();
        if (job.chunks.length) {
          if (job.paused && !job.exit) this.send(signalJob(id, 'CONT'));
          job.paused = false;
          job.held = 0;
          yield Buffer.concat(job.chunks.splice(0));
        } else if (job.exit) return job.exit;
        else {
          this.check();
          await new Promise<void>((resolve) => (job.wake = resolve));
        }
      }
    } finally {
      stop?.removeEventListener('abort', end);
      end();
    }
  }

  close(): void {
    for (const id of this.jobs.keys()) this.send(signalJob(id, 'KILL'));
    this.ssh.stdin.end();
    this.fail('closed');
  }

  private send(text: string): void {
    if (!this.failure) this.ssh.stdin.write(text);
  }

  private hear(line: string): void {
    const at = line.indexOf(MARK);
    const [, id = '', kind, text = ''] = (at >= 0 && /^(\d+) (\w+) ?(.*)/s.exec(line.slice(at + MARK.length))) || [];
    if (!kind) return;
    this.silentSeconds = 0;
    const job = this.jobs.get(id);
    if (job && kind === 'data') {
      const chunk = Buffer.from(text, 'base64');
      job.chunks.push(chunk);
      if ((job.held += chunk.length) > HELD_BYTES && !job.paused) {
        job.paused = true;
        this.send(signalJob(id, 'STOP'));
      }
    } else if (job && kind === 'exit') {
      job.exit = { code: parseInt(text), said: text.replace(/^\d*/, '').trim() };
      this.jobs.delete(id);
    } else if (kind === 'sudo') this.sudoRefusal = text;
    else if (kind === 'ready') {
      const [user, ...lacks] = text.split(' ');
      if (lacks.length) return this.fail(`it lacks ${lacks.join(' ')}`);
      this.privileged = user === '0';
      this.ready = true;
      this.onLogin?.();
    }
    job?.wake?.();
  }

  /** Ticks are counted, not the clock, so that a busy moment here is not taken for silence there. */
  private tick(): void {
    const limit = this.ready ? SILENCE_SECONDS : LOGIN_SECONDS[this.attended ? 'attended' : 'unattended'];
    if (++this.silentSeconds >= limit) this.fail(`no answer in ${limit} s`);
    else if (this.ready) this.send(PING);
  }

  private fail(reason: string): void {
    if (this.failure) return;
    const what = this.ready ? 'lost the connection to' : 'cannot reach';
    this.failure = new InputError(`${what} ${this.host}: ${reason.replace(/^ssh: /, '').slice(0, 500)}`);
    clearInterval(this.ticker);
    this.onLogin?.();
    for (const job of this.jobs.values()) job.wake?.();
    this.hangUp(this.ssh.stdin.writableEnded ? 2000 : 0);
  }

  private hangUp(grace: number): void {
    const end = (): void => {
      this.ssh.kill();
      for (const stream of [this.ssh.stdin, this.ssh.stdout, this.ssh.stderr]) stream.destroy();
    };
    if (this.ssh.exitCode !== null || !grace) return end();
    setTimeout(end, grace).unref();
    this.ssh.on('exit', end);
  }
}
