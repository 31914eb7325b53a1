# shellcheck shell=bash
kubeadm token create fedcba.fedcba9876543210
