/** Calls to the file system that never came back. Node waits for their threads as it exits, even in `process.exit`. */
const stuck = new Set<Promise<unknown>>();

export function abandon(call: Promise<unknown>): void {
  // The last resort costs the exit code. Bun, which packages the program, does not wait, and so keeps it.
  if (!process.versions.bun && !process.listeners('exit').includes(die)) process.on('exit', die);
  stuck.add(call);
  const back = (): boolean => stuck.delete(call);
  call.then(back, back);
}

/** For when the command is done. Standard output is written out first. */
export function leaveIfStuck(): void {
  if (stuck.size) process.stdout.write('', () => process.exit());
}

function die(): void {
  if (stuck.size) process.kill(process.pid, 'SIGKILL');
}
