# shellcheck shell=bash
stash "$CONFIG"
systemctl restart kubelet
await_crash_loop 'failed to load [Kk]ubelet config file'
