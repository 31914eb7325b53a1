/** What `notready --json` prints. `report.schema.json` says the same for other languages. */

export type Status = 'broken' | 'healthy' | 'inconclusive';
export type Role = 'root-cause' | 'next-blocker' | 'symptom' | 'resolved' | 'advisory';

/** `high`: only this cause gives such evidence. `medium`: the usual cause of it. `low`: a lead to check. */
export type Confidence = 'high' | 'medium' | 'low';

/** `safe`: reversible, and running pods stay up. `disruptive`: restarts workloads or the machine. `manual`: never applied. */
export type Risk = 'safe' | 'disruptive' | 'manual';

export interface Evidence {
  source: string;
  line: number;
  /** It stands on that line. */
  text: string;
  /** The part that matters, where the line is long. */
  excerpt?: string;
  /** How often the line has repeated without a pause. */
  count?: number;
}

/** An entry of `commands` stands on its own. It may have several lines, or be a comment. */
export interface PrintedFix {
  title: string;
  risk: Risk;
  commands: string[];
  verify: string[];
  rollback: string[];
}

export interface ReportedFinding {
  id: string;
  role: Role;
  confidence: Confidence;
  summary: string;
  evidence: Evidence[];
  /** Evidence that stands on no line, such as a file or a key that is absent. */
  facts: string[];
  /** The first brings the node back. */
  fixes: PrintedFix[];
}

export interface Report {
  schemaVersion: 1;
  status: Status;
  node: { name: string | null; distribution: string; kubeletVersion: string | null };
  /** Most important first. */
  findings: ReportedFinding[];
  /** What was assumed or not available, and how to get it. */
  missing: string[];
}
