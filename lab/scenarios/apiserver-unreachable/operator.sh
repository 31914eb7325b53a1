# shellcheck shell=bash
iptables -D INPUT 1
