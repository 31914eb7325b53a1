# shellcheck shell=bash
sync
echo 'bad block bitmap checksum' >/sys/fs/ext4/vda1/trigger_fs_error
systemctl restart kubelet
sleep 25 # no log is left to wait on
dmesg | grep -m1 'Remounting filesystem read-only'
