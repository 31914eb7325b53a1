# shellcheck shell=bash
# Runs in the guest. Prints the pod and id of every container that has a process, without asking containerd.
grep -shoE '[0-9a-f]{64}' /proc/[0-9]*/cgroup | awk '!seen[$0]++ {
  file = "/run/containerd/io.containerd.runtime.v2.task/k8s.io/" $0 "/config.json"; pod = ""
  if ((getline pod <file) > 0) { sub(/.*cri.sandbox-name":"/, "", pod); sub(/".*/, "", pod) }
  print pod, $0
}'
