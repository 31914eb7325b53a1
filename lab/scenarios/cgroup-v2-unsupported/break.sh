# shellcheck shell=bash
use_kubelet 1.17.5
add_flag '--container-runtime=remote --container-runtime-endpoint=unix:///run/containerd/containerd.sock'
sed -i '/^containerRuntimeEndpoint:/d' "$CONFIG"
systemctl restart kubelet
await_crash_loop 'mountpoint for .* not found'
