import type { Node } from '../node/node.ts';
import { BACKUP_FOLDER } from './file-commands.ts';
import { run, setAside, type Step } from './fix.ts';
import { sh, type Shell } from './shell.ts';

/** A command that makes a file from something on the node, with a way back that keeps both the old file and the new one. */
export function createWith(node: Node, path: string, command: Shell): Step[] {
  if (node.files.exists(path)) return [setAside(path), run(command)];
  return [
    run(command, sh`test ! -e ${path} || { install -dm700 ${BACKUP_FOLDER} && mv -b ${path} ${BACKUP_FOLDER}; }`),
  ];
}
