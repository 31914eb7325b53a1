import { kubeletIsUp, restartKubelet } from '../fixes/kubelet.ts';
import { marks } from '../logs/marks.ts';
import { defineCause } from './diagnoser.ts';
import { failedRequest, isBlip } from './shared/api-request.ts';
import { STAGE } from './stage.ts';

const closed = failedRequest(/(?:read|write) tcp \S{1,120}: use of closed network conn/, {
  startupNoise: false,
  clearedBy: [marks.kubeletLaunched],
});
const dialled = failedRequest(/dial tcp/);

export const apiserverConnectionStale = defineCause({
  id: 'apiserver-connection-stale',
  title: 'The kubelet keeps using a closed connection to the API server',
  stage: STAGE.apiServer,
  signals: [closed],
  marks: [dialled],
  explains: ['apiserver-unreachable'],

  assess({ node, streaks }) {
    // A kubelet closes its connections when a heartbeat fails. One that then dials again is not stuck.
    const last = streaks[0]?.last;
    if (!last || isBlip(node, streaks) || node.history.after(last, dialled)) return undefined;
    return {
      summary:
        'The kubelet keeps sending its requests over a connection that was closed, and will not open a new one by itself.',
      fixes: [{ title: 'Restart the kubelet', risk: 'safe', steps: [restartKubelet(node)], verify: kubeletIsUp(node) }],
    };
  },

  manual: {
    what: `After a network hiccup or a restart of the load balancer, Go's HTTP/2 client kept a dead connection in its pool. Every request then
      fails at once with "use of closed network connection", although the API server can be reached. It is a fault of old kubelets, up to
      about 1.19.`,
    fix: `Restart the kubelet; running pods stay up. Later releases check their connections, so an upgrade is the cure.`,
  },
});
