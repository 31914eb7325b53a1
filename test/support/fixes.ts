import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { printFix } from '../../src/fixes/commands.ts';
import { pathOf } from '../../src/fixes/fix.ts';
import { placeOf } from '../../src/fixes/plan.ts';

/** The steps of a fix that change files, printed for a scratch root. No command for the running node is among them. */
export function fileFix(fix, node, root) {
  const printed = printFix(
    { ...fix, steps: fix.steps.filter(pathOf) },
    { ...placeOf(node), locate: (path) => join(root, path) },
  );
  const runner = (commands) => () => {
    execFileSync('dash', ['-euc', commands.filter((command) => !command.startsWith('systemctl ')).join('\n')], {
      stdio: 'pipe',
    });
  };
  return { apply: runner(printed.commands), rollBack: runner(printed.rollback) };
}
