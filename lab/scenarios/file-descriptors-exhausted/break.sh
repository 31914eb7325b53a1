# shellcheck shell=bash
drop_in kubelet limits LimitNOFILE=16
systemctl restart kubelet
await_log 'kubelet.*too many open files' 8
