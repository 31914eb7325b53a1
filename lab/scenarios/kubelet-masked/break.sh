# shellcheck shell=bash
systemctl mask --now kubelet
await_log 'Stopped kubelet'
