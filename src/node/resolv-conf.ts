import { kubeletSetting, type Setting, type SettingName } from './kubelet-settings.ts';
import type { Node } from './node.ts';

export const RESOLV_CONF: SettingName = { key: ['resolvConf'], flag: 'resolv-conf' };
export const HOST_RESOLV_CONF = '/etc/resolv.conf';

export function resolvConf(node: Node): Setting | undefined {
  return kubeletSetting(node, RESOLV_CONF);
}

/** A loopback server means the pod itself inside a pod, and sends CoreDNS into a loop. */
export function hostResolverSuitsPods(node: Node): boolean {
  const lines = node.files.read(HOST_RESOLV_CONF)?.lines ?? [];
  const servers = lines.flatMap((line) => /^nameserver\s+(\S+)/.exec(line)?.[1] ?? []);
  return servers.length > 0 && !servers.some((address) => /^127\.|^::1$/.test(address));
}
