import { execa } from 'execa';
import type { CommandRecord } from '../bundle/snapshot.ts';

const COMMAND_SECONDS = 10;
const JOURNAL_SECONDS = 120;
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export async function runCommand(argv: string[]): Promise<CommandRecord> {
  const { stdout, exitCode, reason } = await start(argv, COMMAND_SECONDS, true).done;
  return { argv, bytes: stdout, exitCode, reason };
}

export async function* streamCommand(argv: string[], onFailure: (reason: string) => void): AsyncGenerator<Buffer> {
  const { output, done } = start(argv, JOURNAL_SECONDS, false);
  yield* output;
  const { reason } = await done;
  if (reason) onFailure(reason);
}

interface Running {
  output: AsyncIterable<Buffer>;
  done: Promise<{ stdout?: Buffer; exitCode?: number; reason?: string }>;
}

/** In a process group of its own: a timeout that ends only the child waits for a grandchild that holds the pipe. */
function start([program = '', ...args]: string[], seconds: number, keep: boolean): Running {
  const child = execa(program, args, {
    detached: true,
    reject: false,
    stdin: 'ignore',
    encoding: 'buffer',
    stripFinalNewline: false,
    buffer: { stdout: keep, stderr: true },
    env: { LC_ALL: 'C', SYSTEMD_COLORS: '0', PATH: `${process.env.PATH ?? '/bin'}:${SYSTEM_PATH}` },
  });
  const timer = setTimeout(() => child.pid && process.kill(-child.pid, 'SIGKILL'), seconds * 1000);
  const done = child.then(({ stdout, stderr, exitCode, failed, code, signal }) => {
    clearTimeout(timer);
    const said = Buffer.from(stderr ?? [])
      .toString()
      .trim()
      .split('\n')[0];
    const cause =
      code === 'ENOENT'
        ? 'not installed'
        : signal
          ? `no answer in ${seconds} s`
          : said || (code ?? `exit code ${exitCode}`);
    return { stdout: stdout && Buffer.from(stdout), exitCode, reason: failed ? cause : undefined };
  });
  return { output: child.stdout, done };
}
