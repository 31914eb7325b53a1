import { DOCKER_CONFIG } from '../../node/cgroup-driver.ts';
import { containerdConfig } from '../../node/containerd-config.ts';
import { CRIO_FILES } from '../../node/crio-config.ts';
import { literal } from '../../node/files.ts';
import type { Node } from '../../node/node.ts';
import { runtime, RUNTIMES } from '../../node/runtime.ts';
import { readUnit, unitPatterns } from '../../node/systemd-unit.ts';
import type { Wants } from '../probe.ts';
import { showUnit } from './systemd.ts';

export function runtimeProbes(node: Node): Wants {
  const { kind, unit, socket } = runtime(node);
  const { path, imports } = containerdConfig(node);
  const { program } = RUNTIMES[kind];
  return {
    read: [
      ...unitPatterns(unit),
      ...readUnit(node, unit).environmentFiles,
      literal(path),
      ...imports,
      ...CRIO_FILES,
      DOCKER_CONFIG,
    ],
    stat: [socket && literal(socket), ...Object.values(RUNTIMES).map((known) => known.socket)],
    run: { [`${program}-version`]: [program, '--version'], ...showUnit(unit) },
  };
}
