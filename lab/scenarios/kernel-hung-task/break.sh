# shellcheck shell=bash
set_sysctl kernel.hung_task_timeout_secs=15
kubelet_volume
dmsetup suspend kubelet
systemctl start kubelet
await_log 'task kubelet.* blocked for more than' 2
