# shellcheck shell=bash
# Runs in the guest; prints a tar archive of what a collector sees. Works in /run, so a full disk is fine.
rm -rf /run/capture
mkdir -p /run/capture/{root,commands,evidence}
cd /run/capture || exit
export LANG=C.UTF-8
exec 2>/dev/null
files=(/var/lib/kubelet/{*.yaml,*.env,*_manager_state,pki/*.crt,pki/*.pem}
  /etc/default/{kubelet,grub} /{usr/lib,etc}/systemd/system/{kubelet,containerd}.service{,.d/*}
  /etc/kubernetes/{*.conf,manifests/*,pki/*.crt,pki/etcd/*.crt} /etc/containerd/config.toml /etc/cni/net.d/*
  /etc/{os-release,hostname,hosts,fstab,resolv.conf} /etc/{sysctl,modprobe,modules-load}.d/*.conf)
timeout -s KILL 10 cp -L --parents --no-preserve=mode -t root "${files[@]}" \
  /proc/{cmdline,mounts,swaps,cgroups,meminfo,version,modules,loadavg,uptime} /sys/fs/cgroup/cgroup.controllers \
  /proc/sys/{fs/{file-nr,inotify/*},kernel/{pid_max,threads-max,panic,panic_on_oops},vm/{overcommit_memory,panic_on_oom}} \
  /proc/sys/net/netfilter/nf_conntrack_{count,max}
for log in /var/log/pods/*/*/*.log; do
  mkdir -p "root${log%/*}"
  tail -n 200 "$log" >"root$log"
done
save() { timeout -s KILL 8 "${@:2}" >"commands/$1.txt" 2>&1; }
save stat-cgroup stat -fc %T /sys/fs/cgroup
save kubelet-version kubelet --version
save containerd-version containerd --version
save systemctl-show-kubelet systemctl show kubelet
save systemctl-show-containerd systemctl show containerd
save systemctl-status-kubelet systemctl status kubelet
save df-P df -P
save df-Pi df -Pi
save ip-br-addr ip -br addr
save ip-route ip route
save ss-ltnp ss -ltnp
save timedatectl-show timedatectl show
save ctr-images ctr --connect-timeout 3s -n k8s.io images ls -q
save dmesg dmesg
ls -ld --full-time "${files[@]}" /var/log/pods/*/*/*.log /opt/cni/bin/* \
  /usr/{,local/}{,s}bin/{kubelet,kubeadm,containerd*,runc,iptables} >evidence/files.txt
journalctl -o short-iso-precise --no-pager >journal.txt
save date date -u +%FT%TZ
tar -c .
