# shellcheck shell=bash
systemctl stop kubelet
umount --recursive --lazy /var/lib/kubelet # the copy from before the volume is underneath
