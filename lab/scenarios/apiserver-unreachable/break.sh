# shellcheck shell=bash
iptables -I INPUT -p tcp --dport 6443 -j REJECT --reject-with icmp-host-prohibited
systemctl restart kubelet
await_log 'Unable to register node.*no route to host' 4
last_for 165
