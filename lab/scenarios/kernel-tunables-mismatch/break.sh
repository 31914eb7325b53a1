# shellcheck shell=bash
add_config 'protectKernelDefaults: true'
set_sysctl vm.overcommit_memory=0 kernel.panic=0
systemctl restart kubelet
await_crash_loop 'invalid kernel flag'
