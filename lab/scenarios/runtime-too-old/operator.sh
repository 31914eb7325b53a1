# shellcheck shell=bash
install "$STASH/containerd" /usr/bin/
