import { asString } from '../syntax/values.ts';
import { YamlFile } from '../syntax/yaml-file.ts';
import { distribution } from './distribution.ts';
import { literal } from './files.ts';
import { kubeletPath, settingsAreKnown } from './kubelet-settings.ts';
import { fact } from './node.ts';

export interface StaticPod {
  yaml: YamlFile;
  path: string;
  name?: string;
  namespace: string;
}

export const CONTROL_PLANE_PODS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];

/** A folder or, rarely, one file. Undefined where the kubelet runs no static pods. */
export const staticPodPath = fact((node): string | undefined => {
  const configured = kubeletPath(node, { key: ['staticPodPath'], flag: 'pod-manifest-path' });
  return configured ?? (settingsAreKnown(node) ? undefined : distribution(node).staticPodPath);
});

/** The kubelet loads every file whatever its extension, and skips dot files and subfolders. */
export function manifestPatterns(path: string): string[] {
  return [literal(path), `${literal(path)}/*`];
}

/** In the order the kubelet reads them. */
export const staticPods = fact((node): StaticPod[] => {
  const folder = staticPodPath(node);
  return (folder ? manifestPatterns(folder) : [])
    .flatMap((pattern) => node.files.readAll(pattern))
    .map((file) => {
      const yaml = new YamlFile(file);
      const metadata = (key: string): string | undefined => asString(yaml.get(['metadata', key]));
      return { yaml, path: file.path, name: metadata('name'), namespace: metadata('namespace') ?? 'default' };
    });
});

/** Whether the API server cannot be reached without the pod of this file. */
export function servesApi(path: string): boolean {
  return /\/[^/]*(?:etcd|apiserver|kube-vip|haproxy|keepalived|nginx-proxy|api-proxy)[^/]*$/.test(path);
}
