import { dirname } from 'node:path/posix';
import { controlPlaneFlag, controlPlanePod, rancherProduct } from './control-plane.ts';
import { distribution } from './distribution.ts';
import { fact } from './node.ts';

export const ETCDCTL_PATHS = ['/usr/bin/etcdctl', '/usr/local/bin/etcdctl'];

/** The etcd member of this node, or the distribution's usual paths where the evidence shows none. */
export interface Etcd {
  manifest?: string;
  name?: string;
  peerUrl?: string;
  dataFolder: string;
  /** Its flags name other members. Those of a cluster's first node never do. */
  hasPeers: boolean;
  /** The files with which etcdctl logs in. */
  client: { folder: string; authority: string; name: string };
}

export const etcd = fact((node): Etcd => {
  const flag = (name: string): string | undefined => controlPlaneFlag(node, 'etcd', name);
  const product = rancherProduct(node);
  const server = `${distribution(node).dataFolder}/server`;
  const authority = flag('trusted-ca-file') ?? '/etc/kubernetes/pki/etcd/ca.crt';
  return {
    manifest: controlPlanePod(node, 'etcd')?.path,
    name: flag('name'),
    peerUrl: flag('initial-advertise-peer-urls'),
    dataFolder: product ? `${server}/db/etcd` : (flag('data-dir') ?? '/var/lib/etcd'),
    hasPeers: !!flag('initial-cluster')?.includes(','),
    client: product
      ? { folder: `${server}/tls/etcd`, authority: 'server-ca', name: 'client' }
      : { folder: dirname(authority), authority: 'ca', name: 'healthcheck-client' },
  };
});
