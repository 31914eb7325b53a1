# shellcheck shell=bash
use_kubelet 1.31.4
add_flag --register-schedulable=true
add_config 'featureGates:' '  AppArmorFields: true' '  DevicePluginCDIDevices: true' '  RotateKubeletServerCertificate: true'
systemctl restart kubelet
await_registered
sleep 10 # the old kubelet does some work
mark
install "$STASH/kubelet" /usr/bin/
systemctl restart kubelet
await_crash_loop 'unknown flag'
