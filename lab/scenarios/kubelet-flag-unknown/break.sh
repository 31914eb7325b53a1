# shellcheck shell=bash
add_flag --container-runtime=remote
systemctl restart kubelet
await_crash_loop 'unknown flag'
