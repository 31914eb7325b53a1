# shellcheck shell=bash
add_config 'featureGates:' '  CSIMigration: true' 'cpuManagerPolicy: static' 'kubeReserved:' '  cpu: 100m' 'protectKernelDefaults: true'
set_sysctl vm.overcommit_memory=0
systemctl restart kubelet
await_crash_loop 'unrecognized feature gate'
