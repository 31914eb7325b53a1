# shellcheck shell=bash
sed -i 's|/pause:[0-9.]*"|/pause:3.6"|' "$TOML"
systemctl restart containerd
new_pod
await_log 'CreatePodSandbox for pod failed.*sandbox image' 1 120
