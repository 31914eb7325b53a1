# shellcheck shell=bash
install "$STASH/kubelet" /usr/bin/
