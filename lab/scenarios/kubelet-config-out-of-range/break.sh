# shellcheck shell=bash
add_config 'imageGCHighThresholdPercent: 70' 'imageGCLowThresholdPercent: 80'
systemctl restart kubelet
await_crash_loop 'invalid configuration'
