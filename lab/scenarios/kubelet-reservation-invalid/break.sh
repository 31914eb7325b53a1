# shellcheck shell=bash
add_config 'kubeReserved:' '  memory: 64Gi'
systemctl restart kubelet
await_crash_loop 'invalid Node Allocatable configuration'
