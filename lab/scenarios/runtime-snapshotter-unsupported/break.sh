# shellcheck shell=bash
sed -i 's/snapshotter = "overlayfs"/snapshotter = "zfs"/' "$TOML"
systemctl restart containerd
systemctl restart kubelet
await_crash_loop 'failed to find snapshotter'
