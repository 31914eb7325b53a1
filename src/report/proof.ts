import results from '../../lab/results.json' with { type: 'json' };

/** One scenario of the lab. */
export interface LabResult {
  scenario: string;
  causes: string[];
  risk: string | null;
  passed: boolean;
  /** The printed fix brought the node back, and every check passed. */
  proven: boolean;
  secondsToReady: number | null;
  checks: Record<string, boolean | undefined>;
}

export const LAB_RESULTS: LabResult[] = results;

export function proofOf(id: string): string {
  return LAB_RESULTS.some(({ causes, proven }) => proven && causes.includes(id))
    ? 'In the lab, the printed fix has brought back a real kubeadm node with this fault.'
    : 'This fix has never been proven on a real node.';
}
