# shellcheck shell=bash
head -c 90 /etc/cni/net.d/10-bridge.conflist >/etc/cni/net.d/05-overlay.conflist
await_log 'Container runtime network not ready' 4
await_log 'failed to load CNI config list file'
