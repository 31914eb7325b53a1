import type { History } from '../logs/history.ts';
import { marks } from '../logs/marks.ts';
import type { Hit } from '../logs/signal.ts';
import { secondsBetween } from '../logs/stamp.ts';
import { SNAP } from './distribution-table.ts';
import { distribution } from './distribution.ts';
import { kubeletCommand } from './kubelet-command.ts';
import { fact, type Node } from './node.ts';
import { minorOf, versionIn } from './version.ts';

export interface KubeletVersion {
  version?: string;
  /**
   * False when it is only the last version that the log names, and the kubelet has been launched since. A kubelet that
   * fails early logs no version, so after an upgrade this is a lower bound.
   */
  current: boolean;
}

const LATE_LAUNCH_SECONDS = 120;

export const DPKG_STATUS = '/var/lib/dpkg/status';
export const MICROK8S_SNAP = `${SNAP.SNAP}/meta/snap.yaml`;

export const kubeletVersion = fact((node): KubeletVersion => {
  const { files, history } = node;
  const snap = distribution(node).id === 'microk8s' ? files.read(MICROK8S_SNAP) : undefined;
  const printed = (files.output('kubelet-version') ?? snap)?.text ?? '';
  const installed = versionIn(/(?:Kubernetes|k3s version|^version:) v\S+/m.exec(printed)?.[0]);
  if (installed) return { version: installed, current: true };
  const logged = history.last(marks.kubeletVersion, marks.launcherVersion);
  const packaged = logged ? undefined : packagedVersion(node);
  if (packaged) return { version: packaged, current: true };
  const launched = logged && history.after(logged, marks.kubeletLaunched);
  // Some units count as started only once the kubelet is up, and a launcher starts the kubelet after it has spoken.
  const sameRun =
    logged && launched && ((logged.pid && launched.pid === logged.pid) || isLateLaunch(history, logged, launched));
  return { version: logged?.values.version, current: !!logged && (!launched || !!sameRun) };
});

/** For a disk that is mounted elsewhere, where no program can be asked. */
function packagedVersion(node: Node): string | undefined {
  const entries = node.files.read(DPKG_STATUS)?.text.split('\n\n');
  const entry = entries?.find((text) => /^Package: kubelet\nStatus: \w+ ok installed$/m.test(text));
  const inUse = entry && kubeletCommand(node).binary === '/usr/bin/kubelet';
  return inUse ? versionIn(/^Version: .*/m.exec(entry)?.[0]) : undefined;
}

/** Whether this launch only reports the run that an earlier line belongs to. */
export function isLateLaunch(history: History, earlier: Hit, launched: Hit): boolean {
  const soon = (secondsBetween(earlier.stamp, launched.stamp) ?? Infinity) < LATE_LAUNCH_SECONDS;
  const end = history.after(earlier, marks.kubeletExited, marks.kubeletStopped, marks.boot);
  return soon && !end;
}

/** The release that the state checks are about: the target, or at least this one. */
export function kubeletMinor(node: Node): number | undefined {
  return node.target ?? minorOf(kubeletVersion(node).version);
}

/** The same, but only where no later release can be meant. */
export function exactKubeletMinor(node: Node): number | undefined {
  return node.target !== undefined || kubeletVersion(node).current ? kubeletMinor(node) : undefined;
}
