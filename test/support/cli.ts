import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const PROGRAM = process.env.NOTREADY_BIN ?? join(import.meta.dirname, '../../bin/notready');

/** Runs the built program, as a user does. */
export function notready(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(PROGRAM, args, { maxBuffer: 1 << 28, ...options });
  return { status, bytes: stdout, stdout: String(stdout), stderr: String(stderr) };
}
