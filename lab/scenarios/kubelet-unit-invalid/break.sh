# shellcheck shell=bash
drop_in kubelet 20-folder WorkingDirectory=/srv/kubelet
systemctl restart kubelet || true
await_crash_loop 'Failed at step CHDIR'
