import { Option, type Command } from 'commander';
import { parseTarget } from '../verdict/preflight.ts';

/** The options that say which node is meant. */
export function withHostOptions(command: Command): Command {
  return command
    .option('--root <dir>', 'the node is the file system under this folder; nothing in it is run')
    .addOption(
      new Option('--ssh <host>', 'the node is this host, read over your ssh; nothing is installed there').conflicts(
        'root',
      ),
    )
    .option('--node <name>', 'the node to read, in a bundle that holds several');
}

/** Its value becomes the minor release. */
export function targetOption(): Option {
  return new Option('--target <version>', 'the Kubernetes version to upgrade to, such as 1.35').argParser(parseTarget);
}

export const INPUTS = 'bundles or log files of one node, or - for standard input; this machine if none';
