# shellcheck shell=bash
mkdir -p "$STASH"
etcd_admin snapshot save "$STASH/etcd-snapshot.db"
pid=$(pidof etcd)
kill -STOP "$pid"
dd if=/dev/zero of=/var/lib/etcd/member/snap/db bs=4096 seek=2 count=400 conv=notrunc status=none
kill -KILL "$pid"
await_log 'CrashLoopBackOff.*etcd'
await_pod_log etcd 'panic|fatal'
