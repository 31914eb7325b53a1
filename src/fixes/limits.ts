/** Steps that raise a limit of the kernel or of a unit, and restart what it stopped. */
import type { Streak } from '../logs/history.ts';
import { sysctlNumber } from '../node/kernel-limits.ts';
import type { Node } from '../node/node.ts';
import { runtime } from '../node/runtime.ts';
import { unitState } from '../node/systemd-unit.ts';
import { byHand, note, restart, run, write, type Risk, type Step } from './fix.ts';
import { restartKubelet } from './kubelet.ts';
import { sh } from './shell.ts';

/** `zz` makes these files the last that systemd reads, so that they win. */
const PREFIX = 'zz-notready';

/** To the given value or to twice the present one, whichever is more. It never lowers one. */
export function raiseSysctls(
  node: Node,
  topic: string,
  floors: Record<string, number>,
  ceiling: number = 2 ** 30,
): Step[] {
  const limits = Object.entries(floors).map(([name, floor]) => {
    const now = sysctlNumber(node, name)?.value;
    return { name, now, value: Math.max(floor, now ?? 0, Math.min(2 * (now ?? 0), ceiling)) };
  });
  const path = `/etc/sysctl.d/${PREFIX}-${topic}.conf`;
  if (limits.some(({ now }) => now === undefined)) {
    return [
      ...limits.map(({ name, value }) =>
        run(sh`k=${name}; [ "$(sysctl -n $k)" -ge ${value} ] || sysctl -w $k=${value}`),
      ),
      note('Put the same in /etc/sysctl.d, or a reboot undoes it.'),
    ];
  }
  const before = limits.map(({ name, now }) => `${name}=${now}`);
  return [
    write(
      path,
      limits.map(({ name, value }) => `${name}=${value}`),
    ),
    run(sh`sysctl -p ${path}`, sh`sysctl -w ${before}`),
  ];
}

export function setServiceOption(unit: string, topic: string, line: string): Step[] {
  // The evidence does not tell which of a distribution's units this node runs.
  if (unit.endsWith('*'))
    return [
      byHand(`Run "systemctl edit" on this node's ${unit} unit, and put ${line} under [Service].`),
      restart(unit),
    ];
  return [write(`/etc/systemd/system/${unit}.service.d/${PREFIX}-${topic}.conf`, ['[Service]', line]), restart(unit)];
}

/** Whether the runtime logged one of these lines, or the kubelet passed it on from there. */
export function hitRuntime(streaks: Streak[]): boolean {
  return streaks.some(
    ({ last }) => last.component === 'runtime' || /rpc error|failed to load plugin|from daemon/.test(last.message),
  );
}

/** The kubelet, and the runtime too if the fault reached it. Only Docker takes its containers down with it. */
export function restartVictims(node: Node, streaks: Streak[]): { steps: Step[]; risk: Risk } {
  const { unit, kind } = runtime(node);
  const both = hitRuntime(streaks) || unitState(node, unit).ActiveState === 'failed';
  return {
    steps: [...(both ? [restart(unit)] : []), restartKubelet(node)],
    risk: both && kind === 'docker' ? 'disruptive' : 'safe',
  };
}
