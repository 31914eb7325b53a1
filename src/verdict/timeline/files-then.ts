import { dirname } from 'node:path/posix';
import { emptySnapshot, type FileRecord, type Snapshot } from '../../bundle/snapshot.ts';

/** Their times say nothing of when their content changed. */
export const LIVE_PATHS = /^\/(?:proc|sys|dev|run|var\/run)(?:\/|$)/;
const UNKNOWN: FileRecord = { type: 'unreadable', reason: 'it may have been different at that moment' };

/** What a later snapshot proves about an earlier moment: the files and folders that have not changed since. */
export function snapshotThen(later: Snapshot, unchanged: (modified: number) => boolean): Snapshot {
  const holds = (path: string): boolean => {
    const record = later.files.get(path);
    return record?.modified !== undefined && unchanged(record.modified) && !LIVE_PATHS.test(path);
  };
  if (![...later.files.keys()].some(holds)) return emptySnapshot();
  const files = [...later.files].map(([path, record]): [string, FileRecord] => {
    const folder = dirname(path);
    // A file that is moved into place keeps its old time. Only its folder shows the move.
    const inPlace = holds(folder) || later.files.get(folder)?.modified === undefined;
    const proven = record.type === 'absent' ? holds(folder) : holds(path) && inPlace;
    return [path, proven ? record : UNKNOWN];
  });
  return { ...emptySnapshot(), files: new Map(files) };
}
