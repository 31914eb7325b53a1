/** `talosctl support`: a folder for each node. */
import { below, type Layout } from '../input/layout.ts';
import { AS_CONTAINER, CONTROL_PLANE, path } from './host.ts';

export const TALOS: Layout = {
  marker: below(/service-logs\/[\w-]+\.(?:log|state)$/),
  rows: [
    // containerd.log is of the instance that runs Talos's own services.
    [path('(?:service-logs/(?:kubelet|cri)|dmesg)\\.log'), { log: '$&' }],
    [path(`(?:service-logs|kubernetes-logs/kube-system)/${CONTROL_PLANE}(?:-exited)?\\.log`), AS_CONTAINER],
  ],
  note: 'Talos has no shell, so the commands do not apply. Make the same change with talosctl and the machine config.',
};
