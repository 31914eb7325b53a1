# shellcheck shell=bash
kubelet_volume
systemctl start kubelet
await_registered
dmsetup table kubelet >/root/kubelet.table
dmsetup wipe_table --force kubelet
echo 2 >/proc/sys/vm/drop_caches
blockdev --flushbufs /dev/mapper/kubelet
new_pod
await_log 'kubelet.*(input/output error|read-only file system)' 3
await_log 'I/O error'
