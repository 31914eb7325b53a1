import { distribution, DISTRIBUTIONS } from '../../node/distribution.ts';
import { literal } from '../../node/files.ts';
import { kubeletCommand, kubeletUnit } from '../../node/kubelet-command.ts';
import { dropInPattern, kubeletConfig } from '../../node/kubelet-settings.ts';
import type { Node } from '../../node/node.ts';
import { unitPatterns } from '../../node/systemd-unit.ts';
import type { Wants } from '../probe.ts';
import { showUnit } from './systemd.ts';

export function kubeletProbes(node: Node): Wants {
  const { kubeletUnits, environmentFiles } = distribution(node);
  const { path, dropInFolder } = kubeletConfig(node);
  const { binary } = kubeletCommand(node);
  const unit = kubeletUnit(node);
  return {
    stat: [...DISTRIBUTIONS.flatMap(({ markers }) => markers), binary && literal(binary)],
    read: [
      ...kubeletUnits.flatMap(unitPatterns),
      ...environmentFiles,
      ...unit.environmentFiles,
      path && literal(path),
      dropInFolder && dropInPattern(dropInFolder),
    ],
    run: { 'kubelet-version': binary ? [binary, '--version'] : undefined, ...showUnit(unit.name) },
  };
}
