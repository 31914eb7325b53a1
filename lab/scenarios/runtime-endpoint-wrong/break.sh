# shellcheck shell=bash
add_flag --container-runtime-endpoint=unix:///var/run/cri-dockerd.sock
systemctl restart kubelet
await_crash_loop 'command failed.*cri-dockerd.sock'
