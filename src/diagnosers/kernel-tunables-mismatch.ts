import { byHand, note, run, write } from '../fixes/fix.ts';
import { startKubeletAfter } from '../fixes/kubelet-start.ts';
import { sh } from '../fixes/shell.ts';
import { KERNEL_TUNABLES, tunablePath } from '../node/kubelet-host.ts';
import { kubeletSetting } from '../node/kubelet-settings.ts';
import type { Node } from '../node/node.ts';
import type { Citation } from '../syntax/text-file.ts';
import { asBoolean } from '../syntax/values.ts';
import { ACQUITTED, defineCause, type FaultSignal } from './diagnoser.ts';
import { STAGE } from './stage.ts';

/** Named to be read after every other file in the folder. */
const SYSCTL_FILE = '/etc/sysctl.d/zz-kubelet.conf';
const WANTED = Object.entries(KERNEL_TUNABLES).map(([name, value]) => `${name}=${value}`);

/** Without `protectKernelDefaults` the kubelet sets the values itself, which a container may not do. */
const cannotSet: FaultSignal = {
  anchors: ['open /proc/sys/vm/', 'open /proc/sys/kernel/'],
  pattern:
    /ContainerManager.{0,400}?open \/proc\/sys\/(?:vm|kernel)\/[\w/]{1,40}: (?:read-only file system|permission denied)/,
  from: ['kubelet'],
  fatal: true,
};

export const kernelTunablesMismatch = defineCause({
  id: 'kernel-tunables-mismatch',
  title: 'The kernel settings are not those that the kubelet requires',
  stage: STAGE.managers,
  signals: [
    { anchors: ['nvalid kernel flag', 'invalid kernel parameter value'], from: ['kubelet'], fatal: true },
    cannotSet,
  ],
  explains: [],

  check(node) {
    const values = liveValues(node);
    const wrong = values.filter(({ name, citation }) => citation.text !== KERNEL_TUNABLES[name]);
    if (values.length === WANTED.length && !wrong.length) return ACQUITTED;
    const setting = kubeletSetting(node, { key: ['protectKernelDefaults'], flag: 'protect-kernel-defaults' });
    if (!wrong.length || !setting || !asBoolean(setting.value)) return undefined;
    return { found: true, details: undefined, evidence: [setting.citation, ...wrong.map(({ citation }) => citation)] };
  },

  assess({ node, streaks }) {
    if (streaks[0]?.last.signal === cannotSet) {
      const steps = [
        byHand('This node is a container. Run this on its host, and keep it in /etc/sysctl.d there:'),
        run(sh`sysctl -w ${WANTED}`),
      ];
      return {
        summary: 'The kubelet exits because it may not set the kernel values that it needs: /proc/sys is not writable.',
        fixes: [startKubeletAfter(node, 'Set the values from the host', 'manual', steps)],
        explains: ['filesystem-read-only'],
      };
    }
    const wrong = liveValues(node).filter(({ name, citation }) => citation.text !== KERNEL_TUNABLES[name]);
    const before = wrong.map(({ name, citation }) => `${name}=${citation.text}`);
    const logged = Object.keys(KERNEL_TUNABLES).filter((name) =>
      streaks[0]?.last.message.replaceAll('/', '.').match(`${name}\\b`),
    );
    const names = wrong.length ? wrong.map(({ name }) => name) : logged;
    const steps = [
      note('With these, the machine reboots ten seconds after a kernel panic or oops.'),
      write(SYSCTL_FILE, WANTED),
      run(sh`sysctl -p ${SYSCTL_FILE}`, before.length ? sh`sysctl -w ${before}` : undefined),
    ];
    return {
      summary: `The kubelet exits because protectKernelDefaults is on, and it needs other values for ${names.join(', ') || 'some kernel settings'}.`,
      fixes: [startKubeletAfter(node, 'Set the values that the kubelet requires', 'safe', steps)],
    };
  },

  manual: {
    what: `The kubelet needs six kernel settings: ${WANTED.join(', ')}. It normally sets them itself. With
      protectKernelDefaults, which CIS hardening and RKE2's cis profile turn on, it exits instead when one differs. It often
      shows only after a reboot, since an earlier kubelet had set them.`,
    fix: `Set all six in a file under /etc/sysctl.d, and load it. Remove any other value from /etc/sysctl.conf, which
      "sysctl --system" reads last.`,
    avoid: `Do not turn protectKernelDefaults off on a hardened node: the kubelet sets the same values anyway, and audits fail.`,
  },
});

function liveValues({ files }: Node): { name: string; citation: Citation }[] {
  return Object.keys(KERNEL_TUNABLES).flatMap((name) => {
    const citation = files.read(tunablePath(name))?.cite(1);
    return citation?.text ? { name, citation } : [];
  });
}
