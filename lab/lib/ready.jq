# Reads the output of guest/status.sh. $since: when the wait began. Positional arguments: prefixes of extra pods.
def epoch: sub("\\.[0-9]+"; "") | fromdate;

. as [$kubeletStart, $node, $lease, $pods] | .[4:] as $live
| def runs($prefix):
    any($pods.items[] | select(.metadata.name | startswith($prefix)) | .status.containerStatuses[0];
      .ready and (.containerID[-64:] | IN($live[])));

  ($node.status.conditions[] | select(.type == "Ready") | .status == "True" and (.lastHeartbeatTime | epoch) >= $kubeletStart)
  and ($lease.spec.renewTime | epoch) >= $since
  and ($node.spec.taints // []) == []
  and all(("etcd-", "kube-apiserver-", "kube-controller-manager-", "kube-scheduler-", "web-", $ARGS.positional[]); runs(.))
