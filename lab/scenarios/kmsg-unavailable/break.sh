# shellcheck shell=bash
rm /dev/kmsg
systemctl restart kubelet
await_crash_loop 'open /dev/kmsg'
