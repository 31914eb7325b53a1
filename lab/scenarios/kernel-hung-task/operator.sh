# shellcheck shell=bash
dmsetup resume kubelet
