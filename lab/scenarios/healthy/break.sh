# shellcheck shell=bash
systemctl is-active --quiet kubelet
