# shellcheck shell=bash
truncate -s -1 "$CONFIG"
add_config 'failCgroupV1: false'
systemctl restart kubelet
await_crash_loop 'failed to load [Kk]ubelet config file'
