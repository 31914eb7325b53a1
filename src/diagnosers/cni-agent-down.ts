import { byHand } from '../fixes/fix.ts';
import { reviveAgent } from '../fixes/pod-network.ts';
import { podsStart } from '../fixes/runtime-repair.ts';
import { sh } from '../fixes/shell.ts';
import { cniFolder } from '../node/cni.ts';
import { defineCause, type FaultSignal } from './diagnoser.ts';
import { podGetsNoNetwork } from './shared/pod-network.ts';
import { inSandbox } from './shared/runtime.ts';
import { STAGE } from './stage.ts';

const agent = (anchors: string[], error: RegExp): FaultSignal =>
  podGetsNoNetwork({ anchors, pattern: inSandbox(error), confidence: 'medium', startupNoise: true });

const AGENTS = new Map([
  [agent(['connect to Cilium', 'cilium.sock'], /connect to Cilium|cilium\.sock: connect: /), 'cilium'],
  [agent([':50051: connect: '], /:50051: connect: connection refused/), 'aws-node'],
  [agent(['127.0.0.1:6784'], /127\.0\.0\.1:6784: \w+: connection refused/), 'weave-net'],
  [agent(['antrea/cni.sock'], /antrea\/cni\.sock: connect: /), 'antrea-agent'],
  [agent(['ovn-cni-server.sock', 'kube-ovn-daemon.sock'], /ovn-[\w-]{1,20}\.sock: connect: /), 'OVN'],
  [
    agent(['multus.sock', 'readinessindicatorfile'], /multus\.sock: connect: |waiting for readinessindicatorfile/),
    'multus',
  ],
  [
    agent(['error getting ClusterInformation'], /error getting ClusterInformation: connection is unauthorized/),
    'calico-node',
  ],
]);

export const cniAgentDown = defineCause({
  id: 'cni-agent-down',
  title: "The pod network's agent does not serve this node",
  stage: STAGE.podNetwork,
  signals: [...AGENTS.keys()],
  explains: [],

  assess({ node, streaks: [newest] }) {
    const name = newest && AGENTS.get(newest.last.signal);
    const leftOver = byHand(`If it has been uninstalled, move its file out of ${cniFolder(node)}.`);
    return {
      summary: `The CNI plugin gets no service from ${name} on this node, so new pods get no network.`,
      fixes: [
        {
          title: `Get ${name} running on this node`,
          risk: 'manual',
          steps: [...reviveAgent(node, name), leftOver],
          verify: podsStart(node),
        },
      ],
      settle: sh`crictl ps -a`,
    };
  },

  manual: {
    what: `Most CNI plugins only pass each request to an agent that runs as a pod on the same node, or use a token that the agent
      renews. Its configuration file outlives it, so the node stays Ready while every new pod fails. This is normal for a short
      while after a boot, and lasts when the agent crashes or was uninstalled without its file.`,
    fix: `Read the log of the agent's pod on this node, or delete the pod so that it starts afresh. If the add-on is gone, move its
      file out of the CNI folder.`,
    avoid: `Do not restart the agents of all nodes at once, and do not install a second add-on beside the first.`,
  },
});
