# shellcheck shell=bash
sed -i 's|BinaryName = ""|BinaryName = "/usr/bin/nvidia-container-runtime"|' "$TOML"
systemctl restart containerd
new_pod
await_log 'CreatePodSandbox for pod failed.*nvidia-container-runtime' 2
