# shellcheck shell=bash
add_swap
add_flag --container-runtime=remote
sed -i 's/^disabled_plugins = .*/disabled_plugins = ["io.containerd.grpc.v1.cri"]/' "$TOML"
systemctl restart containerd
systemctl restart kubelet
await_crash_loop 'unknown flag'
