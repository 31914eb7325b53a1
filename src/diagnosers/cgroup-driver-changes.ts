import { kubeletDriver, runtimeDecidesDriver, runtimeDriver, type Driver } from '../node/cgroup-driver.ts';
import { runtime } from '../node/runtime.ts';
import { asInstalled } from '../node/upgrade.ts';
import { cgroupDriverMismatch } from './cgroup-driver-mismatch.ts';
import { defineOutlook } from './shared/upgrade.ts';

export const cgroupDriverChanges = defineOutlook<{ own: Driver; next: Driver }>({
  id: 'cgroup-driver-changes',
  title: "The new kubelet will take the runtime's cgroup driver",

  find(node) {
    const [own, next] = [kubeletDriver(node), runtimeDriver(node)];
    const begins = runtimeDecidesDriver(node) && runtimeDecidesDriver(asInstalled(node)) === false;
    return begins && own && next && own.name !== next.name ? [{ own, next }] : [];
  },

  cite: ({ next }) => next.citation,

  assess(node, [{ own, next }]) {
    const details = { kubelet: own.name, runtime: next.name };
    return {
      summary: `Kubelet 1.${node.target} will ask ${runtime(node).kind} for the cgroup driver, and change from ${own.name} to ${next.name}. Pods made under the old driver will have to be recreated.`,
      fixes: cgroupDriverMismatch.assess({ node: asInstalled(node), details, streaks: [], values: {} })?.fixes ?? [],
    };
  },

  manual: {
    what: `From 1.31, with containerd 2, CRI-O 1.28 or cri-dockerd 0.4, the kubelet asks the runtime for its cgroup driver and
      ignores cgroupDriver. Where the two differ, the upgrade changes the driver. containerd's default is cgroupfs.`,
    fix: `Set both to systemd before the upgrade, on a drained node.`,
  },
});
