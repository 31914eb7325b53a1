# shellcheck shell=bash
stash "$PKI/ca.crt"
systemctl restart kubelet
await_crash_loop 'unable to load client CA file'
