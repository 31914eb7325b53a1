# shellcheck shell=bash
echo 'KUBELET_EXTRA_ARGS="--max-pods=60 --feature-gates=SidecarContainers=false,RotateKubeletServerCertificate=true"' >/etc/default/kubelet
systemctl restart kubelet
await_crash_loop 'feature is locked'
