# shellcheck shell=bash
systemctl kill --kill-who=main --signal=STOP containerd
await_log 'PLEG is not healthy: pleg was last seen active' 3 240
