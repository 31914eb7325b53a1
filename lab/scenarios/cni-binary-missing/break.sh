# shellcheck shell=bash
rm /opt/cni/bin/*
new_pod
await_log 'kubelet.*failed to find plugin' 4
