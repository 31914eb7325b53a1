# shellcheck shell=bash
stash /etc/kubernetes/kubelet.conf
systemctl restart kubelet
await_crash_loop 'bootstrap-kubelet.conf: no such file'
