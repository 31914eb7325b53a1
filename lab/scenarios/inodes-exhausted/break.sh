# shellcheck shell=bash
mkdir /var/lib/sessions
(cd /var/lib/sessions && seq 50000 | xargs touch 2>&1 | head -n1)
await_log 'attempting to reclaim|no space left on device' 2
