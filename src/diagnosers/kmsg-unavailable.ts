import { byHand, run, write } from '../fixes/fix.ts';
import { startKubeletAfter } from '../fixes/kubelet-start.ts';
import { sh } from '../fixes/shell.ts';
import { defineCause } from './diagnoser.ts';
import { STAGE } from './stage.ts';

export const kmsgUnavailable = defineCause({
  id: 'kmsg-unavailable',
  title: 'The kubelet cannot open /dev/kmsg',
  stage: STAGE.kubeletObject,
  signals: [
    {
      anchors: ['open /dev/kmsg'],
      // cAdvisor logs the same error as a warning, and so does a kubelet that knows it is in a user namespace.
      pattern:
        /(?:create kubelet|run Kubelet|OOM watcher|Hint: enable KubeletInUserNamespace).{0,200}?open \/dev\/kmsg(?:: (?<denied>operation not permitted|permission denied))?/,
      from: ['kubelet'],
      fatal: true,
    },
  ],
  explains: [],

  assess({ node, values: { denied } }) {
    if (denied) {
      const steps = [
        byHand(
          'This node is a container that may not read the kernel log. If it is unprivileged, turn on the feature gate KubeletInUserNamespace. Otherwise allow it the device "c 1:11" and CAP_SYSLOG on its host.',
        ),
      ];
      return {
        summary: 'The kubelet exits because it is not allowed to read /dev/kmsg.',
        fixes: [startKubeletAfter(node, 'Let it do without, or allow it', 'manual', steps)],
      };
    }
    const rule = '/etc/tmpfiles.d/kmsg.conf';
    const steps = [
      byHand('In an LXC container that may not create devices, pass /dev/kmsg in from the host instead.'),
      write(rule, ['c /dev/kmsg 0644 - - - 1:11']),
      run(sh`test -e /dev/kmsg || mknod -m 644 /dev/kmsg c 1 11`),
    ];
    return {
      summary: 'The kubelet exits because /dev/kmsg does not exist.',
      fixes: [startKubeletAfter(node, 'Create the device', 'manual', steps)],
    };
  },

  manual: {
    what: `The kubelet reads the kernel log to learn of out-of-memory kills, and exits if it cannot open /dev/kmsg. That happens on
      nodes that are containers themselves: LXC, LXD, Proxmox, or rootless Docker.`,
    fix: `Give the container the host's /dev/kmsg. In an unprivileged container, the feature gate KubeletInUserNamespace lets the
      kubelet go on without it.`,
  },
});
