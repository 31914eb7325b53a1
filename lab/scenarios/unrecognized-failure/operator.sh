# shellcheck shell=bash
sed -i 's/--image-credential-provider[^ ]* //g' /var/lib/kubelet/kubeadm-flags.env
systemctl restart kubelet
