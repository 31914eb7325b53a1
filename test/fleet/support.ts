import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { notready } from '../support/cli.ts';
import { put, scratch } from '../support/scratch.ts';

const JOURNALS = join(import.meta.dirname, '../journals');
/** None of this machine's own may answer for a node. */
const PROGRAMS = ['systemctl', 'timedatectl', 'ss', 'ip', 'df', 'dmesg', 'containerd', 'kubelet', 'crictl', 'ctr'];

/** Hosts for the stand-in ssh. */
export class Network {
  folder = scratch();
  env = { ...process.env, NO_COLOR: '1', NODES: this.folder, PATH: `${import.meta.dirname}:${process.env.PATH}` };

  /** A host with the files and the journal of a case. `programs` are shell scripts by name. Returns its folder. */
  add(host, name, programs = {}) {
    const node = join(this.folder, host);
    for (const layer of new Set(['healthy', name])) cpSync(join(JOURNALS, layer), node, { recursive: true });
    const last = readFileSync(join(node, 'journal.txt'), 'utf8').trim().split('\n').at(-1);
    const scripts = {
      ...Object.fromEntries(PROGRAMS.map((program) => [program, 'exit 127'])),
      id: 'echo 0',
      sudo: 'echo "sudo: a password is required" >&2; exit 1',
      date: `echo ${Date.parse(last.split(' ')[0]) + 1000}`,
      stat: '[ "$1" != -fc ] || exit 1; PATH=${PATH#*:} exec stat "$@"',
      journalctl: 'case "$*" in *--boot=0*) cat ../journal.txt ;; esac',
      ...programs,
    };
    for (const [program, script] of Object.entries(scripts)) {
      put(node, { [`bin/${program}`]: `#!/bin/sh\n${script}\n` });
      chmodSync(join(node, 'bin', program), 0o755);
    }
    put(node, { 'root/usr/bin/kubelet': '#!/bin/sh\necho Kubernetes v1.34.3\n' });
    chmodSync(join(node, 'root/usr/bin/kubelet'), 0o755);
    return node;
  }

  run(...args) {
    return notready(args, { env: this.env, cwd: this.folder });
  }

  get connections() {
    const path = join(this.folder, '.connections');
    return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
  }

  get sshArguments() {
    return readFileSync(join(this.folder, '.arguments'), 'utf8').split('\0');
  }
}
