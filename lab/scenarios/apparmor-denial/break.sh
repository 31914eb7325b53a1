# shellcheck shell=bash
cat >/etc/apparmor.d/usr.bin.kubelet <<'END'
profile kubelet /usr/bin/kubelet flags=(attach_disconnected) {
  capability, network, mount, umount, signal, ptrace, unix, dbus, file,
  audit deny /var/lib/kubelet/** w,
}
END
apparmor_parser -r /etc/apparmor.d/usr.bin.kubelet
systemctl restart kubelet
await_crash_loop 'apparmor="DENIED"'
