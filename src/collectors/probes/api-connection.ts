import { API_CONNECTIONS, apiConnectionsCommand } from '../../node/api-connection.ts';
import type { Node } from '../../node/node.ts';
import type { Wants } from '../probe.ts';

export function apiConnectionProbes(node: Node): Wants {
  return { run: { [API_CONNECTIONS]: apiConnectionsCommand(node) } };
}
