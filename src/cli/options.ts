import type { Command } from 'commander';

/** The options that say which node is meant. */
export function withHostOptions(command: Command): Command {
  return command.option('--root <dir>', 'the node is the file system under this folder; nothing in it is run');
}

export const INPUTS = 'bundles or log files of one node, or - for standard input; this machine if none';
