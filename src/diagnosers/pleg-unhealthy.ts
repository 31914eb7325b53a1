import { byHand, run } from '../fixes/fix.ts';
import { kubeletStopsSaying, restartBoth } from '../fixes/runtime-repair.ts';
import { sh } from '../fixes/shell.ts';
import { marks } from '../logs/marks.ts';
import { defineCause } from './diagnoser.ts';
import { kindOf, requestTimesOut } from './shared/runtime.ts';
import { STAGE } from './stage.ts';

export const plegUnhealthy = defineCause({
  id: 'pleg-unhealthy',
  title: 'The runtime answers too slowly',
  stage: STAGE.sluggish,
  signals: [
    {
      anchors: ['pleg was last'],
      // An old kubelet that has just started counts from the year 1.
      unless: /2562047h/,
      from: ['kubelet'],
      confidence: 'medium',
      clearedBy: [marks.runtimeConnected],
      quietSeconds: 60,
    },
    requestTimesOut,
  ],
  explains: [],

  assess(found) {
    const { node, streaks } = found;
    const stalled = streaks.some(({ last }) => last.signal !== requestTimesOut);
    const latest = streaks[0]?.last;
    // One slow answer on a node that has started pods since.
    if (!stalled && latest && node.history.after(latest, marks.podRunning)) return undefined;
    const kind = kindOf(found);
    const verify = kubeletStopsSaying(node, 'PLEG is not healthy: pleg was');
    return {
      summary: `${kind} hangs or answers too slowly, so the kubelet cannot list its containers and stops managing pods.`,
      fixes: [
        {
          title: `Restart ${kind}${kind === 'docker' ? '; containers restart with it' : ''}`,
          risk: kind === 'docker' ? 'disruptive' : 'safe',
          steps: restartBoth(node, kind),
          verify,
        },
        {
          title: 'If it comes back, find what the runtime waits for',
          risk: 'manual',
          steps: [
            run(sh`ps -eo stat,pid,wchan:20,comm | grep '^[DT]'`),
            byHand('Look for a dead NFS mount, a slow disk, a stuck shim, or thousands of exited containers.'),
          ],
          verify,
        },
      ],
      settle: sh`time crictl --timeout 10s ps -a`,
    };
  },

  manual: {
    what: `Each second the kubelet lists all containers to notice changes; this is the pod lifecycle event generator, PLEG. When one
      round takes three minutes, the node turns NotReady. The message names only the messenger: the runtime hangs on one container,
      a mount or the disk, or is overloaded. "pleg has yet to be successful" is normal just after a start.`,
    fix: `Restart the runtime, and then the kubelet. Containers outlive a restart of containerd or CRI-O, and of Docker only with
      live-restore. If the fault returns, look for processes in uninterruptible sleep, and upgrade the runtime and runc.`,
    avoid: `Do not restart only the kubelet: the node is Ready for three minutes, takes new pods, and fails again.`,
  },
});
