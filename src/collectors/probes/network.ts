import { MODPROBE_FILES } from '../../node/kernel-modules.ts';
import type { Wants } from '../probe.ts';

export function networkProbes(): Wants {
  return {
    read: ['/etc/{hosts,resolv.conf}', '/proc/{modules,filesystems}', '/proc/sys/net/ipv4/ip_forward', MODPROBE_FILES],
    stat: ['/usr/sbin/iptables{,-nft}'],
    run: { 'ip-br-addr': ['ip', '-br', 'addr'], 'ip-route': ['ip', 'route'] },
  };
}
