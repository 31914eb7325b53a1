import { diagnose, layOut } from './cases.ts';

const clock = (second) => `04:10:${String(second).padStart(2, '0')}`;

/** A kubelet's error line in the journal. */
export const kubelet = (message, second = 1) =>
  `Mar 03 ${clock(second)} w2 kubelet[812]: E0303 ${clock(second)}.000000     812 kubelet.go:1] ${message}`;

export const k3s = (message, level = 'error') =>
  `Mar 03 ${clock(1)} w2 k3s[812]: time="2026-03-03T${clock(1)}Z" level=${level} msg=${JSON.stringify(message)}`;

/** The verdict on a log alone. */
export async function rootCauseOf(log) {
  const { findings } = await diagnose(layOut({ journal: `${log}\n` }));
  return findings.find(({ role }) => role === 'root-cause')?.cause.id;
}
