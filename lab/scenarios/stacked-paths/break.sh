# shellcheck shell=bash
stash "$PKI/ca.crt"
mv /usr/bin/kubelet /usr/local/bin/
add_config 'resolvConf: /run/systemd/resolve/resolv.conf'
head -c 90 /etc/cni/net.d/10-bridge.conflist >/etc/cni/net.d/05-overlay.conflist
drop_in kubelet 20-folder WorkingDirectory=/srv/kubelet
systemctl restart kubelet || true
await_crash_loop 'Failed at step'
