# shellcheck shell=bash
drop_in kubelet limits TasksMax=4
systemctl restart kubelet
await_crash_loop 'failed to create new OS thread|pthread_create failed'
