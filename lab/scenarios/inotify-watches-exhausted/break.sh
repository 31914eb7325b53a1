# shellcheck shell=bash
set_sysctl fs.inotify.max_user_watches=64
systemctl restart kubelet
await_crash_loop 'inotify_add_watch.*no space left on device'
