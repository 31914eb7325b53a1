# shellcheck shell=bash
set_sysctl kernel.hung_task_timeout_secs=15
kubelet_volume
systemctl start kubelet
await_registered
dmsetup suspend kubelet
new_pod
await_log 'task kubelet.* blocked for more than' 2
