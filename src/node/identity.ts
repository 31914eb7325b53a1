import { marks } from '../logs/marks.ts';
import { lastFlag } from './flags.ts';
import { kubeletCommand } from './kubelet-command.ts';
import { fact } from './node.ts';

/** The name that the kubelet registers. */
export const nodeName = fact((node): string | undefined => {
  const override = lastFlag(kubeletCommand(node).flags, 'hostname-override')?.value;
  const hostname = node.files
    .read('/proc/sys/kernel/hostname', '/etc/hostname')
    ?.lines.find((line) => /^\s*[^\s#]/.test(line));
  const logged = node.history.last(marks.registering)?.values.name;
  const anyHost = node.history.last(marks.kubeletLaunched, marks.kubeletExited, marks.registered)?.host;
  return (override || logged || hostname || anyHost)?.trim().toLowerCase();
});
