# shellcheck shell=bash
echo 'disabled_plugins = ["cri"]' >"$TOML"
systemctl restart containerd
systemctl restart kubelet
await_crash_loop 'unknown service runtime.v1.RuntimeService'
