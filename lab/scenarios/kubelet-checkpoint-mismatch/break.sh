# shellcheck shell=bash
add_config 'cpuManagerPolicy: static' 'kubeReserved:' '  cpu: 100m'
systemctl restart kubelet
await_crash_loop 'could not restore state from checkpoint'
