# shellcheck shell=bash
cp "$STASH/10-bridge.conflist" /etc/cni/net.d/
