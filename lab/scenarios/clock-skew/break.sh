# shellcheck shell=bash
date -s '-30 days'
systemctl restart kubelet
await_log 'is not yet valid' 15
