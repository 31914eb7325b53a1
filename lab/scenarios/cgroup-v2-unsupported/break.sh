# shellcheck shell=bash
use_kubelet 1.17.5
add_flag '--container-runtime=remote --container-runtime-endpoint=unix:///run/containerd/containerd.sock'
sed -i '/^containerRuntimeEndpoint:/d' "$CONFIG"
rm /var/lib/kubelet/cpu_manager_state # 1.17 would stop at this newer checkpoint first
systemctl restart kubelet
await_crash_loop 'Failed to start ContainerManager failed to get rootfs info'
