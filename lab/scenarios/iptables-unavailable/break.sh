# shellcheck shell=bash
sed -i 's/"isGateway": true,/& "ipMasq": true,/' /etc/cni/net.d/10-bridge.conflist
rm /etc/alternatives/ip{,6}tables
systemctl restart kubelet
new_pod
await_log 'kubelet.*failed to locate iptables' 4
