# shellcheck shell=bash
kubectl -n kube-system create configmap audit-policy --from-literal=policy.yaml='{}'
edit_manifest kube-apiserver 's/^  volumes:$/&\n  - configMap:\n      name: audit-policy\n    name: audit-policy/
  s|^    volumeMounts:$|&\n    - mountPath: /etc/kubernetes/audit\n      name: audit-policy\n      readOnly: true|'
await_log 'connection refused' 5
await_log 'static pods may not reference' 2
