import { REDACTED } from '../bundle/redact.ts';
import { hasControls, printable, wrap } from '../report/text.ts';
import { BACKUP_FOLDER, fileCommands, type Place } from './file-commands.ts';
import { pathOf, worstRisk, type Fix, type Risk, type Step } from './fix.ts';
import { hasBlank, sh } from './shell.ts';

/** A fix as the report gives it. An entry of `commands` may have several lines, or be a comment. */
export interface PrintedFix {
  title: string;
  risk: Risk;
  commands: string[];
  verify: string[];
  rollback: string[];
}

/** Stacked fixes as one: each file is edited once, and each service restarted once. */
export function joinFixes(fixes: Fix[]): Fix {
  return {
    title: [...new Set(fixes.map(({ title }) => title))].join('; '),
    risk: worstRisk(fixes.map(({ risk }) => risk)),
    steps: fixes.flatMap(({ steps }) => steps),
    verify: fixes.flatMap(({ verify }) => verify),
  };
}

export function printFix(fix: Fix, place: Place): PrintedFix {
  const commands: string[] = [];
  const restored: string[] = [];
  const undone: string[] = [];
  for (const step of joinEdits(fix.steps)) {
    if (step.kind === 'note' || step.kind === 'by-hand') commands.push(comment(step.text));
    else if (step.kind === 'run') {
      commands.push(step.command.text);
      if (step.undo) undone.unshift(step.undo.text);
    } else if (step.kind !== 'restart') {
      const printed = fileCommands(step, place);
      commands.push(sh`install -dm700 ${place.locate(BACKUP_FOLDER)}`.text, printed.command);
      restored.unshift(printed.rollback);
    }
  }
  // Files go back first, since an undoing command such as `swapon -a` may read them.
  const rollback = [...restored, ...undone];
  const restarts = serviceCommands(fix.steps);
  const all = [...new Set([...commands, ...restarts])];
  const unfit = all.some(
    (text) => !text.startsWith('#') && (hasBlank(text) || text.includes(REDACTED) || hasControls(text)),
  );
  return {
    title: fix.title,
    risk: unfit || fix.steps.some(({ kind }) => kind === 'by-hand') ? 'manual' : fix.risk,
    commands: all.map(displayed),
    verify: [...new Set(fix.verify.map(({ text }) => displayed(text)))],
    rollback: rollback.length ? [...rollback, ...restarts].map(displayed) : [],
  };
}

export function comment(text: string): string {
  return wrap(printable(text), 76)
    .map((line) => `# ${line}`)
    .join('\n');
}

/** The kubelet goes last: it asks the runtime for its settings only as it starts. */
export function serviceCommands(steps: Step[]): string[] {
  const units = [...new Set(steps.flatMap((step) => (step.kind === 'restart' ? step.unit : [])))];
  const reload = steps.some((step) => pathOf(step)?.includes('/systemd/system/')) ? ['systemctl daemon-reload'] : [];
  units.sort((a, b) => Number(a.includes('kubel')) - Number(b.includes('kubel')));
  return [...reload, ...units.map((unit) => sh`systemctl restart ${unit}`.text)];
}

export function joinEdits(steps: Step[]): Step[] {
  return steps.flatMap((step): Step[] => {
    if (step.kind !== 'edit') return [step];
    const same = steps.flatMap((other) => (other.kind === 'edit' && pathOf(other) === pathOf(step) ? other : []));
    const splices = same.flatMap((other) => other.splices);
    return same[0] === step && step.file.spliced(splices) !== step.file.text ? [{ ...step, splices }] : [];
  });
}

function displayed(command: string): string {
  return command.replaceAll(REDACTED, '<SECRET>').split('\n').map(printable).join('\n');
}
