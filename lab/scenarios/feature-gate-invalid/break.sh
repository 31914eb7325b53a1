# shellcheck shell=bash
add_config 'featureGates:' '  DynamicKubeletConfig: false' '  RotateKubeletServerCertificate: true'
systemctl restart kubelet
await_crash_loop 'unrecognized feature gate'
