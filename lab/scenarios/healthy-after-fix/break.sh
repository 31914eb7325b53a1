# shellcheck shell=bash
add_swap
systemctl restart kubelet
await_crash_loop 'running with swap on is not supported'
remove_swap
systemctl restart kubelet
await_registered
sleep 15 # lets the start-up errors end
