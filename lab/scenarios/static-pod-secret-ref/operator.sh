# shellcheck shell=bash
printf nightly | install -D -m 600 /dev/stdin "$STASH/target"
