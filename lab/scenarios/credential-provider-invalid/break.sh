# shellcheck shell=bash
add_flag '--image-credential-provider-config=/etc/kubernetes/providers.yaml --image-credential-provider-bin-dir=/opt/providers'
systemctl restart kubelet
await_crash_loop 'CRI auth plugins'
