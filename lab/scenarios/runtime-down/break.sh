# shellcheck shell=bash
systemctl disable --now containerd
await_log 'container runtime is down'
