# shellcheck shell=bash
add_kernel_argument cgroup_disable=memory
reboot
await_log 'kubelet.*unified resource .*memory' 3 180
