# shellcheck shell=bash
truncate -s -1 "$CONFIG"
add_config 'failCgroupV1: false'
stash /etc/kubernetes/kubelet.conf
printf '%s\n' '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]' '  SystemdCgroup = true' >>"$TOML"
systemctl restart containerd || true
systemctl restart kubelet
await_crash_loop 'failed to load [Kk]ubelet config file'
