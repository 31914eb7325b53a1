# shellcheck shell=bash
# Runs in the guest. Prints the content hash, mode and owner of every file that a fix might change.
list() { # *_pods_state changes with every pod, and /etc/kubernetes/tmp is where kubeadm keeps its own backups
  find /etc /boot/grub/grub.cfg /opt/cni/bin /usr/lib/systemd/system/{kubelet,containerd}.service* /var/lib/kubelet \
    \( -path '/var/lib/kubelet/*' -type d ! -name pki -o -name '*_pods_state' \
    -o -path /etc/ssl -o -path /etc/kubernetes/tmp -o -path '/etc/apparmor.d/*' -type d \) -prune -o "$@"
}
exec 2>/dev/null
list ! -type d -printf '%p mode=%m owner=%U:%G link=%l\n'
list -type f -size -1024k -print0 | xargs -0 md5sum | sed -E 's/^([0-9a-f]+)  (.*)/\2 md5=\1/'
