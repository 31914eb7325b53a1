# shellcheck shell=bash
add_flag --lock-file=/run/gone/kubelet.lock
systemctl restart kubelet
await_crash_loop 'unable to acquire file lock'
