# shellcheck shell=bash
systemctl stop kubelet
sed -e '/client-key:/d' -e 's/client-certificate: .*/token: abcdef.0123456789abcdef/' /etc/kubernetes/kubelet.conf |
  install -m 600 /dev/stdin /etc/kubernetes/bootstrap-kubelet.conf
rm /etc/kubernetes/kubelet.conf /var/lib/kubelet/pki/kubelet-client-*
systemctl start kubelet
await_log 'cannot create certificate signing request' 3
last_for 60
