import { edit, note, patch, run, type Fix, type Step } from '../fixes/fix.ts';
import { startKubeletAfter } from '../fixes/kubelet-start.ts';
import { keepKubeletSetting, setKubeletSetting } from '../fixes/kubelet.ts';
import { sh } from '../fixes/shell.ts';
import { kubeletCommand } from '../node/kubelet-command.ts';
import { kubeletSetting, settingsAreKnown, type SettingName } from '../node/kubelet-settings.ts';
import type { Node } from '../node/node.ts';
import { fstabSwapLines, swapAreas, swapFitsInMemory, type SwapArea } from '../node/swap.ts';
import { asBoolean } from '../syntax/values.ts';
import { ACQUITTED, defineCause, type FaultSignal } from './diagnoser.ts';
import { kubeadmWaitsForKubelet } from './kubelet-not-running.ts';
import { STAGE } from './stage.ts';

const FAIL_SWAP_ON: SettingName = { key: ['failSwapOn'], flag: 'fail-swap-on' };

const kubeadmRefuses: FaultSignal = { anchors: ['[ERROR Swap]'], fatal: true };

/** kubeadm carries on after this warning, and the kubelet then fails unless it was told to allow swap. */
const kubeadmWarns: FaultSignal = { anchors: ['[WARNING Swap]'], confidence: 'medium', startupNoise: true };

export const swapEnabled = defineCause({
  id: 'swap-enabled',
  title: 'Swap is on, and the kubelet refuses it',
  stage: STAGE.containerManager,
  signals: [
    {
      anchors: ['unning with swap on'],
      unless: /\[(?:WARNING|ERROR) Swap\]|WARNING: Running/,
      from: ['kubelet'],
      fatal: true,
    },
    kubeadmRefuses,
    kubeadmWarns,
  ],
  marks: [kubeadmWaitsForKubelet],
  explains: [],

  check(node) {
    const areas = swapAreas(node);
    if (areas?.length === 0) return ACQUITTED;
    const setting = kubeletSetting(node, FAIL_SWAP_ON);
    if (asBoolean(setting?.value) === false) return node.history.last(kubeadmRefuses) ? undefined : ACQUITTED;
    if (!setting && !(settingsAreKnown(node) && kubeletCommand(node).known)) return undefined;
    if (areas) return { found: true, details: undefined, evidence: areas.map(({ citation }) => citation) };
    // The disk of a stopped machine shows only what the next boot will turn on.
    const planned = node.snapshot.complete ? fstabSwapLines(node) : [];
    return planned.length ? { found: true, details: undefined, evidence: planned, confidence: 'medium' } : undefined;
  },

  assess({ node, streaks }) {
    const onlyWarned = streaks.length && streaks.every(({ last }) => last.signal === kubeadmWarns);
    if (onlyWarned && !swapAreas(node)?.length && !node.history.last(kubeadmWaitsForKubelet)) return undefined;
    const areas = swapAreas(node) ?? [];
    const off = startKubeletAfter(node, 'Turn swap off, now and at boot', 'safe', turnOff(node, areas));
    const allow: Fix[] = [
      startKubeletAfter(node, 'Let the kubelet run with swap on', 'safe', setKubeletSetting(node, FAIL_SWAP_ON, false)),
      ...keepKubeletSetting(node, FAIL_SWAP_ON, false),
    ];
    const who = streaks[0]?.last.signal === kubeadmRefuses ? 'kubeadm' : 'The kubelet';
    const tight = swapFitsInMemory(node) === false;
    return {
      summary: `${who} refuses to run while swap is on${areas.length ? ` (${areas.map(({ name }) => name).join(', ')})` : ''}.${tight ? ' More is swapped out than fits in memory, so do not run swapoff yet.' : ''}`,
      fixes: tight ? allow : [off],
      settle: sh`swapon --show`,
    };
  },

  manual: {
    what: `With failSwapOn, which is on by default, the kubelet exits if /proc/swaps lists anything. It typically strikes after a
      reboot: "swapoff -a" was run at install time, but /etc/fstab, a zram generator or a swap partition that systemd finds by
      itself turns swap on again.`,
    fix: `Turn swap off, and disable whatever turns it on at boot. To keep swap, set failSwapOn to false instead; pods then use
      none unless memorySwap.swapBehavior is LimitedSwap.`,
    avoid: `Do not run swapoff while more is swapped out than fits in free memory: the kernel starts killing processes.`,
  },
});

function turnOff(node: Node, areas: SwapArea[]): Step[] {
  const fstab = node.files.read('/etc/fstab');
  const lines = fstabSwapLines(node);
  const starts = lines.map(({ line }) => fstab?.lineStart(line) ?? 0);
  const atBoot = fstab
    ? edit(
        fstab,
        starts.map((start) => ({ start, end: start, text: '#' })),
      )
    : patch('/etc/fstab', String.raw`s/^[^#]*\sswap\s/#&/`);
  // These come back without an fstab line: systemd makes a unit for a zram device or a GPT swap partition.
  const generated = areas.filter(({ name }) => /^\/dev\/zram\d+$/.test(name));
  const units = generated.map(({ name }) => `dev-${name.slice('/dev/'.length)}.swap`);
  const unexplained = !!fstab && areas.length > lines.length + generated.length;
  const partitions = areas.some(({ name }) => name.startsWith('/dev/') && !name.includes('zram'));
  return [
    run(sh`swapoff -a`, sh`swapon -a`),
    atBoot,
    ...(units.length ? [run(sh`systemctl mask ${units}`, sh`systemctl unmask ${units}`)] : []),
    ...(unexplained || partitions
      ? [note('If swap returns at boot, mask its unit from "systemctl -at swap", or the service that adds it.')]
      : []),
  ];
}
