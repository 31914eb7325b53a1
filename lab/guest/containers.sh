# shellcheck shell=bash
# Runs in the guest. Prints the pod and id of every container that has a process, without asking containerd.
grep -sh -o '[0-9a-f]\{64\}' /proc/[0-9]*/cgroup | sort -u | while read -r id; do
  pod=$(grep -so 'cri.sandbox-name":"[^"]*' "/run/containerd/io.containerd.runtime.v2.task/k8s.io/$id/config.json")
  echo "${pod##*\"} $id"
done
