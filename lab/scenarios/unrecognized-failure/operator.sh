# shellcheck shell=bash
mkdir /run/gone
systemctl restart kubelet
