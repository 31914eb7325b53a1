import { note, run } from '../fixes/fix.ts';
import { kubeletIsUp } from '../fixes/kubelet.ts';
import { restartVictims } from '../fixes/limits.ts';
import { blank, sh } from '../fixes/shell.ts';
import { citeHit } from '../logs/cite.ts';
import type { Hit, Signal } from '../logs/signal.ts';
import type { Node } from '../node/node.ts';
import { freeShare, usage, type Usage } from '../node/storage.ts';
import { ACQUITTED, defineCause } from './diagnoser.ts';
import { reclaiming } from './shared/pressure.ts';
import { STORAGE_SYMPTOMS } from './shared/storage-errors.ts';
import { STAGE } from './stage.ts';

const evicting = reclaiming(/inodes|nodefsInodes|imagefsInodes/);

/** XFS makes inodes from free space, so it shows none left whenever it is full. */
function lacksInodes(node: Node): Usage | undefined {
  const space = usage(node, 'space');
  const isFull = ({ point }: Usage): boolean => space.some((one) => one.point === point && freeShare(one) < 0.01);
  return usage(node, 'inodes').find((one) => freeShare(one) < 0.01 && one.free < 1000 && !isFull(one));
}

/** `df` as it is pasted below a log. Only the header tells a row of `df -i` from one of `df -h`. */
const header: Signal = { anchors: ['Mounted on'], pattern: /^Filesystem\s+(?:Type\s+)?(?<subject>\S+)/ };
const fullRow: Signal = {
  anchors: [' 100% /var', '0  100% /', '0   100% /', '0 100% /'],
  pattern: /^\/dev\/\S+\s.{0,80}\s100% (?<subject>\/|\/var(?:\/lib(?:\/\w+)?)?)$/,
};

/** The file system without inodes, by the collected `df -i` or a pasted one. */
export function inodeEvidence(node: Node): Pick<Usage, 'point' | 'citation'> | undefined {
  const ends = (signal: Signal): Hit[] => node.history.streaks(signal).flatMap(({ first, last }) => [first, last]);
  const headers = ends(header).sort((a, b) => a.line - b.line);
  const row = ends(fullRow).find(
    ({ source, line }) =>
      headers.findLast((one) => one.source === source && one.line < line)?.values.subject === 'Inodes',
  );
  return lacksInodes(node) ?? (row && { point: row.values.subject ?? '/', citation: citeHit(row) });
}

export const inodesExhausted = defineCause<Pick<Usage, 'point'>>({
  id: 'inodes-exhausted',
  title: 'A file system has space, but no inodes left',
  stage: STAGE.host,
  signals: [evicting],
  marks: [header, fullRow],
  explains: [...STORAGE_SYMPTOMS, 'disk-full'],

  check(node) {
    const lacking = inodeEvidence(node);
    if (lacking) return { found: true, details: lacking, evidence: [lacking.citation] };
    const [fullest] = usage(node, 'inodes');
    const last = node.history.last(evicting);
    return fullest && freeShare(fullest) > 0.25 && !(last && node.history.age(last) < 30) ? ACQUITTED : undefined;
  },

  assess({ node, details, streaks }) {
    const point = (details ?? usage(node, 'inodes')[0])?.point;
    return {
      summary: `${point ?? "The node's disk"} has run out of inodes: no file can be created, whatever space is free, and the kubelet evicts pods.`,
      fixes: [
        {
          title: 'Find the folder with the many small files, and pack them away',
          risk: 'manual',
          steps: [
            // Without the threshold, sort needs temporary files, for which there may be no inode.
            run(sh`du -xS --inodes -t100 ${point ?? '/var'} | sort -n | tail`),
            note('Only files that nothing needs now. Leave images, volumes and etcd alone.'),
            // One level only, as du -S counts: a parent such as /var/lib then takes nothing with it.
            run(
              sh`(umask 077; find ${blank('FOLDER')} -maxdepth 1 -type f -print0 |
  tar --null -T- --remove-files -cPf ${blank('OTHER_DISK')}/"files.$(date +%s).tar")`,
            ),
            ...restartVictims(node, streaks).steps,
          ],
          verify: kubeletIsUp(node),
        },
      ],
      settle: sh`df -i /var/lib /var/log`,
    };
  },

  manual: {
    what: `Every file takes an inode, and ext4 has a fixed number of them. When they run out, writes fail with "no space left on device"
      although "df -h" shows room. By default the kubelet sets DiskPressure and evicts pods below 5% free inodes.`,
    fix: `Find the folder with the most files: sessions, caches, mail queues and images with huge dependency trees are the usual ones.
      Pack what can go into one archive on another file system ("tar -xPf" brings it back), or grow this one, which adds inodes.`,
    avoid: `Do not delete the runtime's snapshots by hand: its database still lists them, and containers then fail to start.`,
  },
});
