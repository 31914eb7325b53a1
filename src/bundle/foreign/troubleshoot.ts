/** troubleshoot.sh. The spec names the files; these are the names of its default host spec, and their like. */
import { below, type Layout } from '../input/layout.ts';
import { dfTable, mountTable, unitFiles, unlessEmpty } from './convert.ts';
import { AS_CONTAINER, CONTROL_PLANE, NODE_UNIT, path } from './host.ts';

export const TROUBLESHOOT: Layout = {
  marker: /^((?:[^/]+\/){0,3}?host-collectors\/(?:[^/]+\/)??)(?:run-host|journald|system)\//,
  rows: [
    [path(`run-host/journalctl-(?:${NODE_UNIT}|dmesg|kernel)[^/]*(?<!-stderr)\\.txt`), { log: '$&' }],
    [path('journald/[^/]+\\.txt'), { log: '$&' }],
    [path('run-host/systemctl-(?:kubelet|containerd|docker)-status\\.txt'), { log: '$&' }],
    [path('run-host/crictl-logs-(?:kube-)?(apiserver)[^/]*\\.txt'), { log: '$& as /containers/kube-$1.log' }],
    [path(`run-host/crictl-logs-${CONTROL_PLANE}[^/]*\\.txt`), AS_CONTAINER],
    [path(`run-host/systemctl-cat-${NODE_UNIT}\\.txt`), { spread: unitFiles }],
    [path('run-host/(kubeadm-flags\\.env)\\.txt'), { file: '/var/lib/kubelet/$1', convert: unlessEmpty }],
    [
      path(`run-host/manifest-${CONTROL_PLANE}\\.txt`),
      { file: '/etc/kubernetes/manifests/$1.yaml', convert: unlessEmpty },
    ],
    [path('run-host/mount\\.txt'), { file: '/proc/mounts', convert: mountTable }],
    [path('run-host/df\\.txt'), { command: 'df-P', convert: dfTable }],
  ],
};

/** What it takes from the API server: among it, the logs of every node's pods. */
export const TROUBLESHOOT_CLUSTER: Layout = {
  marker: below(/cluster-resources\/(?:nodes\.json|namespaces\.json|pods\/)/),
  rows: [],
  note: "This support bundle has no node's logs. Ask for one with host collectors, or for: notready collect",
};
