/** The traces that package managers and kubeadm leave. */
import type { Stamp } from '../logs/entry.ts';
import { prefixOf } from '../logs/prefix.ts';

export const PACKAGE_LOGS = ['/var/log/dpkg.log.1', '/var/log/dpkg.log', '/var/log/dnf.rpm.log', '/var/log/yum.log'];
/** How the names of the packages that can break a node begin. Also read by `sed -E`. */
export const NODE_PACKAGES =
  'kube|containerd|cri-|crio|docker|moby|runc|crun|k3s|rke2|linux-image|(kernel|systemd)(:|-[0-9])|iptables|nftables|container-selinux|apparmor';
/** Each `kubeadm upgrade` makes some of these folders. */
export const KUBEADM_BACKUPS = '/etc/kubernetes/tmp/kubeadm-*';

export interface PackageChange {
  stamp: Stamp;
  /** dpkg writes the year, but no zone. */
  year?: number;
  name: string;
  /** Such as `went from 1.34.3-1.1 to 1.35.0-1.1`. */
  what: string;
}

const DPKG = /^(\d{4})-\S+ \S+ (install|upgrade|remove) ([^\s:]+)\S* (\S+) (\S+)$/;
/** dnf logs the new package as `Upgrade:` and the old one as `Upgraded:`; yum logs the new one as `Updated:`. */
const RPM = / (Installed|Upgrade|Updated|Downgrade|Erased?): (?:\d+:)?(\S{1,200})-([^\s-]{1,80}-[^\s-]{1,80})\.\w+$/;
const RPM_VERBS: Record<string, string> = { I: 'installed at', U: 'upgraded to', D: 'downgraded to', E: 'removed at' };
const WANTED = new RegExp(`^(?:${NODE_PACKAGES})`);

export function isPackageLog(name: string): boolean {
  return /(?:^|\/)(?:dpkg|dnf\.rpm|yum)\.log[^/]*$/.test(name);
}

export function packageChangeOf(line: string): PackageChange | undefined {
  const change = line.length < 500 ? (dpkgChange(line) ?? rpmChange(line)) : undefined;
  const stamp = change && WANTED.test(`${change.name}-0`) ? prefixOf(line)?.stamp : undefined;
  return change && stamp && { ...change, stamp };
}

function dpkgChange(line: string): Omit<PackageChange, 'stamp'> | undefined {
  const [, year, action, name, from, to] = DPKG.exec(line) ?? [];
  if (!name) return undefined;
  // dpkg calls a downgrade an upgrade too.
  const what =
    action === 'upgrade'
      ? `went from ${from} to ${to}`
      : action === 'install'
        ? `installed at ${to}`
        : `removed at ${from}`;
  return { year: Number(year), name, what };
}

function rpmChange(line: string): Omit<PackageChange, 'stamp'> | undefined {
  const [, verb = '', name, version] = RPM.exec(line) ?? [];
  return name ? { name, what: `${RPM_VERBS[verb.charAt(0)]} ${version}` } : undefined;
}
