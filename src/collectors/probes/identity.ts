import { clusterAuthorityPath, rotatedCertificatePath } from '../../node/certificates.ts';
import { controlPlaneCertificatePaths, controlPlaneKubeconfigPaths } from '../../node/control-plane.ts';
import { ETCDCTL_PATHS } from '../../node/etcd.ts';
import { literal } from '../../node/files.ts';
import { bootstrapKubeconfigPath, kubeconfigPath, kubeletKubeconfig, namedFile } from '../../node/kubeconfig.ts';
import type { Node } from '../../node/node.ts';
import type { Wants } from '../probe.ts';

export function identityProbes(node: Node): Wants {
  const kubeconfig = kubeletKubeconfig(node);
  const paths = [
    kubeconfigPath(node),
    bootstrapKubeconfigPath(node),
    namedFile(kubeconfig, 'user', 'client-certificate'),
    namedFile(kubeconfig, 'cluster', 'certificate-authority'),
    rotatedCertificatePath(node),
    clusterAuthorityPath(node),
    ...controlPlaneCertificatePaths(node),
    ...controlPlaneKubeconfigPaths(node),
  ];
  return {
    // A flag may name a key by mistake.
    read: paths.map((path) => (path && !/[.-]key(?:\.pem)?$/.test(path) ? literal(path) : undefined)),
    stat: ETCDCTL_PATHS,
    run: { 'timedatectl-show': ['timedatectl', 'show'] },
  };
}
