import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { MAX_FILE_BYTES, type CommandRecord } from '../bundle/snapshot.ts';

export async function runCommand(argv: string[], stop: AbortSignal, path?: string): Promise<CommandRecord> {
  const { stdout, exitCode, reason } = await start(argv, stop, true, path).done;
  return { argv, bytes: stdout, exitCode, reason };
}

export async function* streamCommand(argv: string[], stop: AbortSignal, path?: string): AsyncGenerator<Buffer> {
  const { output, done } = start(argv, stop, false, path);
  yield* output;
  const { reason } = await done;
  if (reason) throw new Error(reason);
}

interface Running {
  output: Readable;
  done: Promise<{ stdout?: Buffer; exitCode?: number; reason?: string }>;
}

/** In a process group of its own, because ending only the child would leave a grandchild that holds the pipe. */
function start([program = '', ...args]: string[], stop: AbortSignal, keep: boolean, path = process.env.PATH): Running {
  stop.throwIfAborted();
  const child = execa(program, args, {
    detached: true,
    reject: false,
    stdin: 'ignore',
    encoding: 'buffer',
    stripFinalNewline: false,
    buffer: { stdout: keep, stderr: true },
    maxBuffer: MAX_FILE_BYTES,
    env: { LC_ALL: 'C', SYSTEMD_COLORS: '0', PATH: path },
  });
  const end = (): void => {
    if (!running.has(end)) return;
    forget(end);
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has just ended by itself.
    }
    child.stdout.destroy();
    child.stderr.destroy();
    child.unref();
  };
  remember(end);
  stop.addEventListener('abort', end);
  const done = child.then(({ stdout, stderr, exitCode, failed, code, signal, isMaxBuffer }) => {
    forget(end);
    const said = Buffer.from(stderr ?? [])
      .toString()
      .trim()
      .split('\n')[0];
    const cause = isMaxBuffer
      ? 'its output was cut at 4 MiB'
      : code === 'ENOENT'
        ? 'not installed'
        : said || (signal ? `ended by ${signal}` : (code ?? `exit code ${exitCode}`));
    return { stdout: stdout && Buffer.from(stdout), exitCode, reason: failed ? cause : undefined };
  });
  return { output: child.stdout, done };
}

/** The terminal's Ctrl-C does not reach another process group, so it is passed on. */
const running = new Set<() => void>();
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

function endAll(): void {
  for (const end of running) end();
}

function interrupted(signal: NodeJS.Signals): void {
  endAll();
  if (!process.listenerCount(signal)) process.kill(process.pid, signal);
}

function remember(end: () => void): void {
  if (running.add(end).size > 1) return;
  process.on('exit', endAll);
  for (const signal of SIGNALS) process.on(signal, interrupted);
}

function forget(end: () => void): void {
  if (!running.delete(end) || running.size) return;
  process.off('exit', endAll);
  for (const signal of SIGNALS) process.off(signal, interrupted);
}
