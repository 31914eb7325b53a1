import { apiIsReady, tailPodLog } from '../fixes/control-plane.ts';
import { byHand, run } from '../fixes/fix.ts';
import { sh } from '../fixes/shell.ts';
import { defineCause } from './diagnoser.ts';
import { ACCEPTED } from './shared/api-refusals.ts';
import { isControlPlaneLine, speakerOf } from './shared/control-plane-logs.ts';
import { STAGE } from './stage.ts';

export const controlPlaneFileMissing = defineCause({
  id: 'control-plane-file-missing',
  title: 'A control-plane component cannot find a file that its flags name',
  stage: STAGE.controlPlane,
  signals: [
    {
      anchors: ['no such file or directory'],
      pattern:
        /(?:^[Ee]rror: |"command failed"|"level":"fatal"|^F\d{4} | C \| )[^]{0,600}?(?:open|stat) (?<path>\/[^\s:"]{1,400}): no such file or directory/,
      unless: /[Kk]ubelet (?:dep|config)|run [Kk]ubelet|\/member\/|serviceaccount\/token/,
      from: ['control-plane'],
      clearedBy: ACCEPTED,
    },
  ],
  explains: ['apiserver-unreachable', 'control-plane-crashing'],

  assess({ node, streaks }) {
    const hit = streaks.find(({ last }) => last.component !== 'kubelet' && isControlPlaneLine(node, last))?.last;
    const path = hit?.values.path;
    if (!hit || !path) return undefined;
    const name = speakerOf(node, hit);
    const steps = [
      run(sh`ls -l ${path}`),
      byHand(
        'If it is on the host, add a hostPath volume and a volumeMount for it to the manifest. If not, correct the flag, or restore the file from a backup or another control-plane node.',
      ),
    ];
    return {
      summary: `${name ?? 'A control-plane component'} exits because ${path} does not exist inside its container.`,
      fixes: [{ title: 'Mount or restore the file', risk: 'manual', steps, verify: apiIsReady(node) }],
      settle: tailPodLog(name),
    };
  },

  manual: {
    what: `A flag names a certificate, a kubeconfig, an audit policy or an encryption config that the component cannot open. A
      static pod sees only the host folders that its manifest mounts, so a file can be on the host and still be missing.`,
    fix: `Mount its folder with hostPath, and under extraVolumes in the kubeadm config so that it survives an upgrade. Restore a
      lost file; "kubeadm init phase certs" and "kubeadm init phase kubeconfig" make single ones again from the CA.`,
    avoid: `Never replace a lost CA, sa.key or encryption config with a new one: certificates, tokens and stored Secrets depend
      on the old. Copy it from another control-plane node.`,
  },
});
