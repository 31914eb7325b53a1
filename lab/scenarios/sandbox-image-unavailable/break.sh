# shellcheck shell=bash
digest=$(ctr -n k8s.io images ls | awk '/pause:/ { print $3 }')
ctr -n k8s.io images ls | awk -v digest="$digest" '$3 == digest { print $1 }' | xargs ctr -n k8s.io images rm
new_pod
await_log 'CreatePodSandbox for pod failed.*sandbox image' 1 120
