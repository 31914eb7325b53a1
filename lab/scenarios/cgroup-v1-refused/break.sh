# shellcheck shell=bash
add_kernel_argument systemd.unified_cgroup_hierarchy=0
add_config 'failCgroupV1: true'
reboot
await_crash_loop 'not run on a host using cgroup v1'
