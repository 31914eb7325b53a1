# shellcheck shell=bash
use_kubelet 1.29.4
systemctl restart kubelet
await_registered
sleep 15 # lets the start-up errors end
await_log 'Kubelet version'
