import { BlockList, isIP } from 'node:net';
import type { Citation } from '../syntax/text-file.ts';
import { fact, type Node } from './node.ts';

export interface Address {
  address: string;
  prefix: number;
  device: string;
  citation: Citation;
}

/** Empty where `ip` did not run. */
export const addresses = fact((node): Address[] => {
  const output = node.files.output('ip-br-addr');
  if (!output) return [];
  return output.lines.flatMap((line, index) => {
    const [name = '', , ...words] = line.trim().split(/\s+/);
    return words.flatMap((word) => {
      const [address = '', prefix = isIP(word) === 4 ? 32 : 128] = word.split('/');
      const device = name.replace(/@.*/, '');
      return isIP(address) ? { address, prefix: Number(prefix), device, citation: output.cite(index + 1) } : [];
    });
  });
});

/** False for anything that is no address or no prefix length. */
export function inSubnet(address: string, network: string, prefix: number = Infinity): boolean {
  const version = isIP(network);
  if (!version || isIP(address) !== version || !(prefix >= 0)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, Math.min(Math.floor(prefix), version === 4 ? 32 : 128), family);
  return subnet.check(address, family);
}

/** Undefined where the addresses are not in the evidence. */
export function hasAddress(node: Node, address: string): boolean | undefined {
  const own = addresses(node);
  return own.length ? own.some((one) => inSubnet(address, one.address)) : undefined;
}
