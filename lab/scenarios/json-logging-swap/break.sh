# shellcheck shell=bash
sed -i 's/^logging:$/&\n  format: json/' "$CONFIG"
add_swap
systemctl restart kubelet
await_crash_loop 'running with swap on is not supported'
