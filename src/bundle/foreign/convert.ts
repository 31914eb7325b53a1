/** Other collectors' command output, in the form of ours. Each line keeps its number. */
import { REDACTED } from '../redact.ts';
import type { Snapshot } from '../snapshot.ts';

/** Their masks would not parse: in YAML, a leading `*` is an alias. */
export function unmasked(text: string): string {
  return text.replace(/\*{3}HIDDEN\*{3}|\*{5} SCRUBBED BASE64 PEM \*{5}|(?<!\*)\*{8,9}(?!\*)/g, REDACTED);
}

function eachLine(change: (line: string) => string | undefined): (text: string) => string {
  return (text) =>
    text
      .split('\n')
      .map((line) => (line.length > 16_384 ? '' : (change(line) ?? '')))
      .join('\n');
}

/** `mount` as /proc/mounts. */
export const mountTable = eachLine((line) => {
  const [, device, point, type, options] = /^(\S+) on (\/.{0,1000}?) type (\S{1,40}) \(([^)]*)\)/.exec(line) ?? [];
  return point && `${device} ${point.replaceAll(' ', '\\040')} ${type} ${options} 0 0`;
});

const AMOUNT = String.raw` +(\d+(?:[.,]\d+)?[KMGTP]?)`;
const DF_ROW = new RegExp(String.raw`^(\S+)(?: +[a-z]\S*)?${AMOUNT}${AMOUNT}${AMOUNT} +(\S+) +(/.*)`);

/** `df`, also with `-h` or `-T`, as `df -Pk`; and `df -i` as `df -Pi`. */
export const dfTable = eachLine((line) => {
  const [, device, total = '', used = '', free = '', share, point] = DF_ROW.exec(line) ?? [];
  const inKiB = (amount: string): number =>
    Math.round(parseFloat(amount.replace(',', '.')) * 1024 ** Math.max(0, 'KMGTP'.indexOf(amount.slice(-1))));
  return point && [device, inKiB(total), inKiB(used), inKiB(free), share, point].join(' ');
});

/** `ip -o addr` as `ip -br addr`. */
export const briefAddresses = eachLine((line) => {
  const [, device, address] = /^\d+: (\S+) +inet6? (\S+)/.exec(line) ?? [];
  return address && `${device} - ${address}`;
});

/** `ip route show table all` as `ip route`. */
export const mainRoutes = eachLine((line) => (/ table |^default via \S*:/.test(line) ? '' : line));

/** `ss` of every protocol as `ss -ltnp`. */
export const tcpListeners = eachLine((line) => /^tcp +(LISTEN .*)/.exec(line)?.[1]);

/** A line that ends in the version, as `kubelet --version`. */
export function kubeletVersion(text: string): string {
  const version = /^(?:(?:k3s|rke2) version )?(v1\.\d+\S*)/m.exec(text)?.[1];
  return version ? `Kubernetes ${version}\n` : '';
}

/** For output that is empty when the file is not there. */
export function unlessEmpty(text: string): string {
  return text;
}

/** `systemctl cat` prints each file under a comment with its path, and an empty line between two. */
export function unitFiles(text: string, { files }: Snapshot): void {
  const [, ...parts] = text.split(/(?:^|\n)# (\/\S{1,200}\/systemd\/system\/[\w.@/-]{1,200}\.(?:service|conf))\n/);
  for (let at = 0; at < Math.min(parts.length, 200); at += 2)
    files.set(parts[at] ?? '', { type: 'file', bytes: Buffer.from(parts[at + 1] ?? '') });
}
