# shellcheck shell=bash
add_kernel_argument cgroup_disable=memory
reboot
await_log 'kubelet.*(missing controllers|Cgroup subsystem not mounted|memory\.[a-z.]+: no such file|failed to find memory cgroup)' 3 150
