/** A change to a generated file goes to that file's source. */
import { distribution } from '../node/distribution.ts';
import { generatedFile } from '../node/generated-files.ts';
import type { Node } from '../node/node.ts';
import { containerdSourceSteps } from './containerd-source.ts';
import { byHand, note, type Step } from './fix.ts';

/** Other steps pass unchanged, and a second pass changes nothing. */
export function atSource(node: Node, steps: Step[]): Step[] {
  const texts = new Set(steps.flatMap((step) => ('text' in step ? step.text : [])));
  return steps.flatMap((step) =>
    redirect(node, step).filter((one) => one === step || !('text' in one) || !texts.has(one.text)),
  );
}

export function isRewrittenAtStart(node: Node, path: string): boolean {
  return generatedFile(node, path)?.rewritten === 'start';
}

function redirect(node: Node, step: Step): Step[] {
  const path = step.kind === 'edit' ? step.file.path : 'path' in step ? step.path : undefined;
  const generated = path === undefined ? undefined : generatedFile(node, path);
  if (!generated || (step.kind === 'set-aside' && generated.rewritten === 'start')) return [step];
  const { name } = distribution(node);
  const { rewritten, source } = generated;
  if (rewritten === 'later') return [note(`${name} rewrites this file: also change ${source}.`), step];
  if (rewritten === 'agent')
    return [byHand(`${name} reverts or flags an edit of ${path}: make this change in ${source}. As a stop-gap:`), step];
  return (
    (path?.endsWith('.toml') ? containerdSourceSteps(node, step) : undefined) ?? [
      byHand(`${name} rewrites ${path} as it starts. ${describe(step)} in ${source}.`),
    ]
  );
}

function describe(step: Step): string {
  if (step.kind === 'patch') return `Make the change ${step.sed.join('; ')}`;
  if (step.kind !== 'edit') return step.kind === 'write' ? `Set ${quoted(step.lines)}` : 'Make the change';
  const [before, after] = [step.file.lines, step.file.spliced(step.splices).split(/\r?\n/)];
  const added = after.filter((line) => !before.includes(line));
  const removed = before.filter((line) => !after.includes(line));
  if (added.length) return `Set ${quoted(added)}`;
  return removed.length ? `Remove ${quoted(removed)}` : 'Make the change';
}

function quoted(lines: string[]): string {
  return lines.map((line) => `"${line.trim()}"`).join(', ');
}
