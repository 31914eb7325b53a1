/** Writes the man page, the completions and the licences into the given usr/share folder. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import lock from '../package-lock.json' with { type: 'json' };
import { createProgram } from '../src/cli/program.ts';
import { bashCompletion, fishCompletion, zshCompletion } from './completions.ts';
import { manPage } from './man-page.ts';

function notices(): string {
  const packages = Object.entries<{ dev?: boolean; version: string; license?: string }>(lock.packages);
  const bundled = packages.filter(([path, { dev }]) => path && !dev && existsSync(path));
  const sections = bundled.map(([path, { version, license }]) => {
    const texts = readdirSync(path).flatMap((name) =>
      /^licen[sc]e/i.test(name) ? readFileSync(join(path, name), 'utf8') : [],
    );
    return [`== ${path.split('node_modules/').at(-1)} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
  });
  const runtime =
    'The executable holds the Bun runtime (MIT), which links JavaScriptCore (LGPL-2) and the other\nlibraries named in https://github.com/oven-sh/bun/blob/main/LICENSE.md, and these packages.\n';
  return [runtime, ...sections].join('\n');
}

const program = createProgram();
const files = {
  'man/man1/notready.1.gz': gzipSync(manPage(program)),
  'bash-completion/completions/notready': bashCompletion(program),
  'zsh/site-functions/_notready': zshCompletion(program),
  'fish/vendor_completions.d/notready.fish': fishCompletion(program),
  'doc/notready/collect.yml': readFileSync('ansible/collect.yml'),
  'doc/notready/LICENSE': readFileSync('LICENSE'),
  'doc/notready/NOTICES': notices(),
};
for (const [name, content] of Object.entries(files)) {
  const path = join(process.argv[2] ?? 'share', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
