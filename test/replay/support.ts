import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadTimeline } from '../../src/cli/timeline.ts';
import { replayOf } from '../../src/report/replay/replay.ts';
import { incidentOf } from '../../src/verdict/timeline/incident.ts';
import { scratch } from '../support/scratch.ts';

export const INCIDENT = ['during.tar.gz', 'after.tar.gz', 'dpkg.log'].map((name) =>
  join(import.meta.dirname, 'incident', name),
);

export async function replay(inputs, options = {}) {
  return replayOf(incidentOf(await loadTimeline(inputs, options), { since: -Infinity, until: Infinity }));
}

/** Paths of files with these lines. */
export function logs(files) {
  const folder = scratch(
    Object.fromEntries(Object.entries<string[]>(files).map(([name, lines]) => [name, `${lines.join('\n')}\n`])),
  );
  return Object.keys(files).map((name) => join(folder, name));
}

/** The lab node's lines. */
const WORDS = {
  boot: 'kernel: Linux version 6.1.0-60-cloud-amd64 (debian-kernel@lists.debian.org)',
  scheduled: 'systemd[1]: kubelet.service: Scheduled restart job, restart counter is at 1.',
  stopped: 'systemd[1]: Stopped kubelet.service - kubelet: The Kubernetes Node Agent.',
  started: 'systemd[1]: Started kubelet.service - kubelet: The Kubernetes Node Agent.',
  exited: 'systemd[1]: kubelet.service: Main process exited, code=exited, status=1/FAILURE',
  version: 'I server.go:529] "Kubelet version" kubeletVersion="v1.34.3"',
  upgraded: 'I server.go:529] "Kubelet version" kubeletVersion="v1.35.0"',
  registered: 'I kubelet_node_status.go:78] "Successfully registered node" node="node1"',
  swap: 'E run.go:72] "command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap or set --fail-swap-on flag to false"',
  flag: 'E run.go:72] "command failed" err="failed to parse kubelet flag: unknown flag: --container-runtime"',
};

export const iso = (time) => `${new Date(time).toISOString().slice(0, -1)}000+0000`;
export const short = (time) => new Date(time).toUTCString().replace(/^\w+, (\d+) (\w+) \d+ (\S+).*/, '$2 $1 $3');

/** Writes a node's journal, one second a line. */
export class Journal {
  lines: string[] = [];
  time: number;
  private pid = 1000;

  constructor(
    start,
    private stamp = iso,
  ) {
    this.time = Date.parse(start);
  }

  say(...names) {
    for (const name of names) {
      if (name === 'started') this.pid++;
      const header = iso(this.time).replace(/^\d+-(\d+)-(\d+)T(.*)\+.*/, '$1$2 $3');
      const words = (WORDS[name] ?? name).replace(/^([IE]) /, `kubelet[${this.pid}]: $1${header}    ${this.pid} `);
      this.lines.push(`${this.stamp(this.time)} node1 ${words}`);
      this.wait(1);
    }
    return this;
  }

  wait(seconds) {
    this.time += seconds * 1000;
    return this;
  }

  works() {
    return this.say('started', 'version', 'registered').wait(57);
  }

  /** A restart on request, then runs of 15 seconds that each die of the fault, at their third second. */
  loop(fault, runs) {
    for (let run = 0; run < runs; run++) {
      if (run) this.say('scheduled');
      else this.wait(1);
      this.say('stopped', 'started', fault, 'exited').wait(10);
    }
    return this;
  }

  /** A minute at work, a crash loop from 1:03 on, and a working kubelet from `1:00 + 15 s × runs` on. */
  incident(runs = 4) {
    return this.works().loop('swap', runs).works();
  }
}

export const spans = ({ episodes }) =>
  episodes.map(({ id, start, end }) => `${id} ${start.slice(0, 19)} ${end?.slice(0, 19) ?? 'open'}`);
export const textOf = (path) => readFileSync(path, 'utf8');
