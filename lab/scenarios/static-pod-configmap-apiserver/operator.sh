# shellcheck shell=bash
echo '{}' | install -D -m 600 /dev/stdin "$STASH/audit-policy/policy.yaml"
