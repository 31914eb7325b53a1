# shellcheck shell=bash
stash /usr/bin/containerd
install /opt/versions/containerd-1.4/containerd /usr/bin/
systemctl restart containerd
systemctl restart kubelet
await_crash_loop 'unknown service runtime.v1.RuntimeService'
