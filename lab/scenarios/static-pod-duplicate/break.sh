# shellcheck shell=bash
edit_manifest kube-scheduler 's/^    - kube-scheduler$/&\n    - --port=0/' kube-scheduler.yaml.bak
await_log 'CrashLoopBackOff.*kube-scheduler' 1 120
await_pod_log kube-scheduler 'unknown flag'
