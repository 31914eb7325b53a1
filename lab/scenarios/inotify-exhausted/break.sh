# shellcheck shell=bash
systemctl stop kubelet
python_service log-shipper <<'END'
import ctypes
while ctypes.CDLL(None).inotify_init() >= 0: pass
END
systemctl start kubelet
await_crash_loop 'kubelet.*inotify_init.*too many open files'
