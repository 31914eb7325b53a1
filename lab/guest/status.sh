# shellcheck shell=bash
# Runs in the guest. Prints JSON values: the kubelet's start time, the node, its lease, all pods,
# then the id of every container that has a process. curl is much cheaper than kubectl under emulation.
set -e
[ "$(systemctl show -P MainPID kubelet)" != 0 ]
date -d "$(systemctl show -P ExecMainStartTimestamp kubelet)" +%s
server=$(sed -n 's/.*server: //p' "$KUBECONFIG")
sed -n 's/.*client-\(certificate\|key\)-data: //p' "$KUBECONFIG" | base64 -d >/run/admin.pem
curl -sS -m 8 --fail-early --cacert /etc/kubernetes/pki/ca.crt --cert /run/admin.pem "$server/api/v1/nodes/node1" \
  "$server/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node1" "$server/api/v1/pods"
grep -sh -o '[0-9a-f]\{64\}' /proc/[0-9]*/cgroup | sort -u | sed 's/.*/"&"/'
