# shellcheck shell=bash
head -c 61 /dev/zero >/var/lib/kubelet/memory_manager_state
systemctl restart kubelet
await_crash_loop 'could not restore state from checkpoint'
