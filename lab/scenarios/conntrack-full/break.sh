# shellcheck shell=bash
iptables -A INPUT -m conntrack --ctstate ESTABLISHED -j ACCEPT
python_service connection-pool <<'END'
import socket
listener = socket.create_server(("127.0.0.1", 9000))
pool = [(socket.create_connection(("127.0.0.1", 9000)), listener.accept()) for _ in range(400)]
END
set_sysctl net.netfilter.nf_conntrack_max=256
systemctl restart kubelet
await_log 'kubelet.*i/o timeout' 1
await_log 'table full, dropping packet' 5
