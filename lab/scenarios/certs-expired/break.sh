# shellcheck shell=bash
systemctl stop kubelet
timedatectl set-time "$(date -d '+400 days' +'%F %T')"
reboot
await_crash_loop 'client certificate.* expired'
