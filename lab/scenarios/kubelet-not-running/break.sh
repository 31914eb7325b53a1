# shellcheck shell=bash
systemctl disable --now kubelet
await_log 'Stopped kubelet'
