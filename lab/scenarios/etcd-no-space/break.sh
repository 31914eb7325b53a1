# shellcheck shell=bash
edit_manifest etcd 's/^    - etcd$/&\n    - --quota-backend-bytes=33554432/'
await_pod_log etcd 'quota-size-bytes.:33554432'
await 90 etcd_admin endpoint health
for _ in {1..60}; do head -c 1400000 /dev/zero | etcd_admin --command-timeout 20s put /history || break; done
await_log 'database space exceeded' 2
