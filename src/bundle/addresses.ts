/** Other addresses for a node's own, such that two addresses in one subnet are still in one subnet. */
import { createHmac, randomBytes } from 'node:crypto';
import { isIPv6 } from 'node:net';

const IPV4 = /(?<!(?<!\\)[A-Za-z]|[\d.]\.|\d)(\d{1,3})([.-])(\d{1,3})\2(\d{1,3})\2(\d{1,3})(?!\d|\.\d+\.)(\/\d\d?\b)?/g;
const IPV6 = /(?<![\w:])((?:[23][\da-f]{3}|f[cd][\da-f]{2}|fe80):[\da-f:]{1,34}(?<=[\da-f]|::))(?!\w)(\/\d{1,3}\b)?/gi;
/** Unspecified, loopback, link-local, multicast and netmasks, which are the same on every node. */
const EVERYWHERE = /^(?:0|127|169\.254|22[4-9]|2[3-5]\d)\./;
/** The private ranges, in bits; an address stays within its own. */
const PRIVATE = ['00001010', '101011000001', '1100000010101000', '0110010001'];

export class Addresses {
  /** Thrown away afterwards, so the mapping cannot be worked out. */
  private readonly key = randomBytes(32);
  private readonly flips = new Map<string, boolean>();
  private readonly known = new Map<string, string>();

  replace(text: string): string {
    return text
      .replace(IPV4, (all: string, _first, separator: string, ...rest: unknown[]) => {
        // With dashes it is an address only in a cloud's host name.
        const at = rest.at(-2) as number;
        if (separator === '-' && !/(?:ip|ec2)-$/.test(text.slice(Math.max(0, at - 4), at))) return all;
        return this.cached(all.replaceAll('-', '.'), (one) => this.ipv4(one)).replaceAll('.', separator);
      })
      .replace(IPV6, (all) => this.cached(all, (one) => this.ipv6(one)));
  }

  private cached(text: string, derive: (text: string) => string): string {
    const other = this.known.get(text) ?? derive(text);
    this.known.set(text, other);
    return other;
  }

  private ipv4(text: string): string {
    const [address = '', length] = text.split('/');
    const octets = address.split('.').map(Number);
    if (EVERYWHERE.test(address) || octets.some((octet) => octet > 255)) return text;
    const bits = toBits(octets, 8);
    const range = PRIVATE.find((prefix) => bits.startsWith(prefix));
    const other = this.scramble(bits, range?.length ?? 0, length);
    // A public address becomes a reserved one, which is nobody's.
    return [fromBits(range ? other : `11110${other.slice(5)}`, 8).join('.'), length ?? []].flat().join('/');
  }

  private ipv6(text: string): string {
    const [address = '', length] = text.split('/');
    if (!isIPv6(address)) return text;
    const [left = [], right = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
    const groups = [...left, ...Array<string>(8 - left.length - right.length).fill('0'), ...right];
    const bits = toBits(
      groups.map((group) => parseInt(group, 16)),
      16,
    );
    const other = fromBits(this.scramble(bits, /^fe/i.test(address) ? 64 : 8, length), 16);
    const shortened = new URL(`http://[${other.map((group) => group.toString(16)).join(':')}]`).hostname.slice(1, -1);
    return [shortened, length ?? []].flat().join('/');
  }

  /** Whether a bit is flipped depends on the bits before it alone. A network's own address keeps its zeros. */
  private scramble(bits: string, kept: number, prefixLength: string | undefined): string {
    const network = prefixLength !== undefined && !bits.includes('1', Number(prefixLength));
    return bits.replace(/./g, (bit, index: number) => {
      if (index < kept || (network && index >= Number(prefixLength))) return bit;
      return index === kept || this.flip(bits.slice(0, index)) ? String(1 - Number(bit)) : bit;
    });
  }

  private flip(prefix: string): boolean {
    const flipped = this.flips.get(prefix) ?? createHmac('sha256', this.key).update(prefix).digest().readInt8() < 0;
    this.flips.set(prefix, flipped);
    return flipped;
  }
}

function toBits(numbers: number[], width: number): string {
  return numbers.map((number) => number.toString(2).padStart(width, '0')).join('');
}

function fromBits(bits: string, width: number): number[] {
  return (bits.match(new RegExp(`.{${width}}`, 'g')) ?? []).map((group) => parseInt(group, 2));
}
