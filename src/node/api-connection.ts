import type { Citation } from '../syntax/text-file.ts';
import { apiServer } from './kubeconfig.ts';
import type { Node } from './node.ts';

export const API_CONNECTIONS = 'ss-api-server';

export function apiConnectionsCommand(node: Node): string[] | undefined {
  const port = apiServer(node)?.port;
  return port ? ['ss', '-tnp', 'state', 'established', 'dport', '=', `:${port}`] : undefined;
}

/** The kubelet's open connection to the API server. After weeks of uptime, the journal no longer has its registration. */
export function apiConnection(node: Node): Citation | undefined {
  return node.files.output(API_CONNECTIONS)?.find(/"(?:kubelet|kubelite|k3s[\w -]*)",pid=/);
}
