# shellcheck shell=bash
stash /etc/cni/net.d/10-bridge.conflist
await_log 'Container runtime network not ready' 4
