# shellcheck shell=bash
edit_manifest kube-scheduler 's/^    - kube-scheduler$/&\n\t- --profiling=false/'
await_log 'Could not process manifest file' 2
