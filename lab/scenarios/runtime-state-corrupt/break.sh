# shellcheck shell=bash
systemctl stop containerd
dd if=/dev/zero of=/var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db bs=4096 seek=2 count=60 conv=notrunc status=none
systemctl start containerd || true
systemctl restart kubelet
await_crash_loop 'containerd.*(panic|invalid)'
