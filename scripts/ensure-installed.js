// Runs `npm ci` in a folder (by default the project's) unless its node_modules already follows the lock file, so that a
// fresh clone needs no step of its own.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const cwd = process.argv[2] ?? join(import.meta.dirname, '..');
const modified = (path) => statSync(join(cwd, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  // Inside `npm install -g` or `npm pack`, the outer command's settings would send this install elsewhere.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_config_(global|prefix|local_prefix|dry_run|json)$/i.test(name),
    ),
  );
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd,
    env,
    stdio: ['ignore', 2, 2],
  });
}
