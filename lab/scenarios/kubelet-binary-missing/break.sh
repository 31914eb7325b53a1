# shellcheck shell=bash
mv /usr/bin/kubelet /usr/local/bin/
systemctl restart kubelet
await_crash_loop 'Failed to locate executable'
