# shellcheck shell=bash
add_kernel_argument systemd.unified_cgroup_hierarchy=0
add_config 'failCgroupV1: false'
reboot
await_registered
await_log 'RunPodSandbox for .*Name:web-.* returns sandbox id' 1 120
sleep 30 # lets the start-up errors end
