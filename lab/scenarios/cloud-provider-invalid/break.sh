# shellcheck shell=bash
add_flag --cloud-provider=aws
systemctl restart kubelet
await_crash_loop 'command failed.*cloud.provider'
