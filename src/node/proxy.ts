/** Whether the kubelet sends a request through an HTTP proxy, by the rules of Go's net/http. */
import type { Placed } from '../syntax/words.ts';
import { inSubnet } from './addresses.ts';
import { kubeletUnit } from './kubelet-command.ts';
import type { Node } from './node.ts';

/** The upper-case name wins, unless it is empty. */
export function proxyVariable(node: Node, name: 'HTTPS_PROXY' | 'NO_PROXY'): Placed | undefined {
  const { environment } = kubeletUnit(node);
  return [name, name.toLowerCase()].map((key) => environment.get(key)).find((value) => value?.text);
}

/** The `HTTPS_PROXY` that applies to this server, if its unit sets one. */
export function proxyFor(node: Node, host: string, port: number): Placed | undefined {
  return isDirect(proxyVariable(node, 'NO_PROXY')?.text, host, port) ? undefined : proxyVariable(node, 'HTTPS_PROXY');
}

export function isDirect(noProxy: string | undefined, host: string, port: number): boolean {
  const list = ['localhost', '127.0.0.0/8', '::1', ...(noProxy?.split(',') ?? [])];
  return list.some((entry) => exempts(entry.trim().toLowerCase(), host.toLowerCase(), port));
}

function exempts(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  const [network = '', prefix] = entry.split('/');
  if (inSubnet(host, network, prefix ? Number(prefix) : undefined)) return true;
  const name = entry.replace(new RegExp(`:${port}$`), '').replace(/^\*(?=\.)|[[\]]/g, '');
  return !!name && (host === name || host.endsWith(name.startsWith('.') ? name : `.${name}`));
}
