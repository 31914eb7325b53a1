import { createWith } from '../fixes/create-file.ts';
import { byHand, run } from '../fixes/fix.ts';
import { startKubeletAfter } from '../fixes/kubelet-start.ts';
import { blank, sh } from '../fixes/shell.ts';
import { distribution } from '../node/distribution.ts';
import { kubeletKubeconfig } from '../node/kubeconfig.ts';
import { CLIENT_CA, clientCaPath } from '../node/kubelet-host.ts';
import { kubeletSetting } from '../node/kubelet-settings.ts';
import { defineCause } from './diagnoser.ts';
import { STAGE } from './stage.ts';

const EMBEDDED = 'certificate-authority-data';

export const kubeletCaFileMissing = defineCause({
  id: 'kubelet-ca-file-missing',
  title: "The kubelet's client CA file is absent or holds no certificate",
  // Up to 1.34 it is read with the serving certificates, and later with the authentication settings.
  stage: STAGE.kubeconfig - 1,
  signals: [
    {
      anchors: ['unable to load client CA file'],
      pattern: /client CA file:? "?(?<path>\/[^\s:"]{1,300})?/,
      unless:
        /apiserver|controller-manager|scheduler|(?:^|\] |err=")(?:Error: )?(?:invalid authentication|failed to create|unable to load client CA file: )/,
      from: ['kubelet'],
      fatal: true,
    },
    {
      anchors: ['ailed to run Kubelet', 'ailed to construct kubelet dep'],
      pattern:
        /(?:Kubelet|dependencies): (?:open (?<path>\/\S{1,300}ca\.(?:crt|pem)): no such file|missing content for CA bundle|unable to load cl)/,
      unless: /client CA file/,
      fatal: true,
    },
  ],
  explains: [],

  check(node) {
    const [path, setting] = [clientCaPath(node), kubeletSetting(node, CLIENT_CA)];
    const lost = path && setting && (node.files.exists(path) === false || node.files.record(path)?.size === 0);
    return lost ? { found: true, details: undefined, evidence: [setting.citation] } : undefined;
  },

  assess({ node, values }) {
    const path = values.path ?? clientCaPath(node) ?? '/etc/kubernetes/pki/ca.crt';
    const { yaml, cluster } = kubeletKubeconfig(node) ?? {};
    // kubeadm has one authority for both directions, so the kubeconfig holds a copy of this very file.
    const usual = distribution(node).kubeadm && /^\/etc\/kubernetes\/(?:pki|ssl)\/ca\.crt$/.test(path);
    const copies = yaml?.file.lines.filter((line) => new RegExp(`^ +${EMBEDDED}: \\w`).test(line)) ?? [];
    const summary = `The kubelet exits because its client CA file, ${path}, is absent or unreadable.`;
    if (!usual || !yaml || !cluster || copies.length !== 1) {
      const steps = [
        byHand(
          'Copy the same file from another node of this cluster; it is public. A node that has not joined yet gets it by joining.',
        ),
        run(sh`install -Dbm644 ${blank('CA')} ${path}`),
      ];
      return {
        summary,
        fixes: [startKubeletAfter(node, "Restore the cluster's CA certificate", 'manual', steps)],
        settle: sh`ls -l ${path}`,
      };
    }
    const extract = sh`sed -n ${`s/^ *${EMBEDDED}: //p`} ${yaml.file.path} | base64 -d |
  install -Dm644 /dev/stdin ${path}`;
    const steps = createWith(node, path, extract);
    return {
      summary,
      fixes: [startKubeletAfter(node, `Restore it from the copy in ${yaml.file.path}`, 'safe', steps)],
    };
  },

  manual: {
    what: `The file that clientCAFile or --client-ca-file names is absent or empty. The kubelet checks the API server's
      requests against it. On a node that has not joined yet this is normal, and the join writes it.`,
    fix: `With kubeadm, the same certificate is embedded in kubelet.conf, and can be decoded from there. Otherwise copy it from
      another node of the cluster.`,
    avoid: `Do not run "kubeadm init phase certs ca": a new authority invalidates every certificate in the cluster. Do not turn
      on anonymous access to get round it.`,
  },
});
