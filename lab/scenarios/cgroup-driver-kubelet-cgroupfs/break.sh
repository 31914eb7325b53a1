# shellcheck shell=bash
sed -i 's/^cgroupDriver: systemd/cgroupDriver: cgroupfs/' "$CONFIG"
reboot
await_log 'expected cgroupsPath to be of format' 12 180
