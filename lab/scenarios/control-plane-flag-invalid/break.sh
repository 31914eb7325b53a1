# shellcheck shell=bash
edit_manifest kube-controller-manager 's/^    - kube-controller-manager$/&\n    - --pod-eviction-timeout=2m/'
await_log 'CrashLoopBackOff.*kube-controller-manager' 1 120
await_pod_log kube-controller-manager 'unknown flag'
