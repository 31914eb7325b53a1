# shellcheck shell=bash
# Runs in the guest. Prints JSON values: the kubelet's start time, the node, its lease, all pods,
# then the id of every container that has a process. Under emulation, each process here takes time from the node.
set -e
unit=$(systemctl show --timestamp=unix -p MainPID,ExecMainStartTimestamp kubelet)
[[ $unit =~ MainPID=[1-9] ]]
[[ $unit =~ @([0-9]+) ]]
echo "${BASH_REMATCH[1]}"
[[ $(<"$KUBECONFIG") =~ server:\ ([^[:space:]]+) ]]
server=${BASH_REMATCH[1]}
sed -n 's/.*client-\(certificate\|key\)-data: //p' "$KUBECONFIG" | base64 -d >/run/admin.pem
curl -sS -m 8 --fail-early --cacert /etc/kubernetes/pki/ca.crt --cert /run/admin.pem "$server/api/v1/nodes/node1" \
  "$server/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node1" "$server/api/v1/pods"
LC_ALL=C grep -shoE '[0-9a-f]{64}' /proc/[0-9]*/cgroup | sed 's/.*/"&"/'
