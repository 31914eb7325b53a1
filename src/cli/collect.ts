import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Command } from 'commander';
import { InputError, reasonOf } from '../errors.ts';
import { gather, type HostOptions } from './evidence.ts';
import { withHostOptions } from './options.ts';
import { tell } from './output.ts';

interface Options extends HostOptions {
  output?: string;
}

export function collectCommand(): Command {
  return withHostOptions(new Command('collect'))
    .description('write a redacted .tar.gz bundle of the node')
    .option('-o, --output <file>', 'where to write it, or - for standard output')
    .action(async (options: Options) => {
      const { packBundle } = await import('../bundle/write.ts');
      const path = options.output ?? `notready-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.tar.gz`;
      const bundle = await packBundle(async (readLog) => {
        const snapshot = await gather([], options, readLog);
        snapshot.gaps.forEach(tell);
        return snapshot;
      });
      try {
        await pipeline(bundle, path === '-' ? process.stdout : createWriteStream(path, { flags: 'wx', mode: 0o600 }));
      } catch (error) {
        throw new InputError(`cannot write ${path}: ${reasonOf(error)}`);
      }
      if (path !== '-') process.stdout.write(`${path}\n`);
    });
}
