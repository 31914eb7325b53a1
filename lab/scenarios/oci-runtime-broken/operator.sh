# shellcheck shell=bash
install "$STASH/runc" /usr/sbin/
