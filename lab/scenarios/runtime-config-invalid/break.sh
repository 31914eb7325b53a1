# shellcheck shell=bash
printf '%s\n' '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]' '  SystemdCgroup = true' >>"$TOML"
systemctl restart containerd || true
systemctl restart kubelet
await_crash_loop 'failed to load TOML'
