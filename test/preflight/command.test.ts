import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOURNALS, layOut } from '../support/cases.ts';
import { notready } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const HEALTHY = join(JOURNALS, 'healthy');
const SLOW = { timeout: 60_000 };

test('exit codes, and the steps in each form', SLOW, () => {
  const run = (...words) => notready(['preflight', HEALTHY, ...words]);
  expect([run().status, run('--target', 'next').status, run('--target', '1.34').status]).toEqual([2, 2, 0]);
  const text = run('--target', '1.35');
  expect([text.status, text.stdout.split('\n')[0]]).toEqual([1, 'BLOCKED for 1.35: 1 blocker, 1 advisory']);
  expect(text.stdout).toMatch(/ConfigMaps first[^]*upgrade apply[^]*drain[^]*uncordon -- node1\n$/);
  expect(run('--target', '1.35', '--format', 'markdown').stdout).toContain('kubeadm upgrade apply v1.35.<PATCH>');
  expect(JSON.parse(run('--target', '1.35', '--json').stdout)).toMatchObject({ target: '1.35', steps: { length: 6 } });
});

test('fix --target --apply clears the blockers, and then gives the preflight', SLOW, () => {
  const { root, evidence } = layOut({ base: 'healthy' });
  const node = ['--target', '1.35', '--root', root, evidence];
  expect(notready(['fix', ...node]).stdout).toContain('is blocked for 1.35');
  const applied = notready(['fix', ...node, '--apply', '--yes', '--json']);
  expect([applied.status, JSON.parse(applied.stdout).status]).toEqual([0, 'healthy']);
  expect(notready(['preflight', ...node]).status).toBe(0);
});

/** A kubectl that notes its arguments, and then runs these lines. */
function withKubectl(script, ...words) {
  const folder = scratch({ kubectl: `#!/bin/sh\necho "$*" >>"$0.log"\n${script}\n`, 'kubectl.log': '' });
  chmodSync(join(folder, 'kubectl'), 0o755);
  const env = { ...process.env, PATH: `${folder}:${process.env.PATH}` };
  const result = notready(['preflight', HEALTHY, '--target', '1.34', '--json', ...words], { env });
  return { ...result, calls: readFileSync(join(folder, 'kubectl.log'), 'utf8') };
}

const EMPTY = `echo '{"apiVersion":"v1","items":[],"kind":"List"}'`;

test('--cluster only gets, never a Secret, and only when asked', SLOW, () => {
  expect(withKubectl(EMPTY).calls).toBe('');
  const { status, calls } = withKubectl(EMPTY, '--cluster');
  expect([status, calls]).toEqual([0, expect.stringMatching(/^(?:get (?!.*secret).*\n)+$/)]);
});

test('a cluster that does not answer is an error, and a refused dump is not passed', SLOW, () => {
  const down = withKubectl('echo "The connection to the server was refused" >&2; exit 1', '--cluster');
  expect([down.status, down.stderr]).toEqual([2, expect.stringContaining('was refused')]);
  const refused = withKubectl(
    `if [ "$2" = nodes ]; then echo 'nodes is forbidden' >&2; exit 1; fi; ${EMPTY}`,
    '--cluster',
  );
  expect([refused.status, refused.stdout]).toEqual([3, expect.stringContaining('nodes is forbidden')]);
});
