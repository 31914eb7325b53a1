# shellcheck shell=bash
kubelet_volume
echo 'bad block bitmap checksum' >/sys/fs/ext4/dm-0/trigger_fs_error
systemctl start kubelet
await_crash_loop 'kubelet.*read-only file system'
