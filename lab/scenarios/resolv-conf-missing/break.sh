# shellcheck shell=bash
add_config 'resolvConf: /run/systemd/resolve/resolv.conf'
systemctl restart kubelet
new_pod
await_log 'Failed to generate sandbox config.*resolv.conf' 2
