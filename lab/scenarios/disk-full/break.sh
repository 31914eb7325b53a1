# shellcheck shell=bash
mkdir /var/log/app
fallocate -l "$(df --output=avail -B1 / | tail -n1)" /var/log/app/debug.log
for size in 64M 4M 64K; do
  while fallocate -o "$(stat -c %s /var/log/app/debug.log)" -l "$size" /var/log/app/debug.log; do :; done
done
await_log 'attempting to reclaim.*ephemeral-storage|no space left on device' 2
last_for 60
