# shellcheck shell=bash
echo 'install overlay /bin/false' >/etc/modprobe.d/hardening.conf
reboot
await_log 'kubelet.*(no such device|unknown service runtime)' 4 150
