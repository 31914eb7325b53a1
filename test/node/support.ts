import { expect } from 'vitest';
import { diagnose, layOut } from '../support/cases.ts';
import { fileFix } from '../support/fixes.ts';
import { contents } from '../support/scratch.ts';

export const CONFIG = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n';

export const service = (...lines) => `[Service]\n${lines.join('\n')}\n`;

export async function nodeWith(layout) {
  return (await diagnose(layOut(layout))).node;
}

/** Runs the file steps twice on the scratch root, and gives the paths that changed and the node as it then is. */
export async function applied(laidOut, node, steps) {
  const before = contents(laidOut.root);
  const { apply } = fileFix({ title: '', risk: 'safe', steps, verify: [] }, node, laidOut.root);
  apply();
  const after = contents(laidOut.root);
  apply();
  expect(contents(laidOut.root)).toEqual(after);
  const changed = Object.keys(after).filter((path) => after[path] !== before[path]);
  return {
    changed: changed.map((path) => `/${path}`),
    text: changed.map((path) => after[path]).join(''),
    node: (await diagnose(laidOut)).node,
  };
}
