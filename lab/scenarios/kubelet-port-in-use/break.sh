# shellcheck shell=bash
systemctl stop kubelet
python_service metrics-relay <<'END'
import socket
listener = socket.create_server(("", 10250))
END
systemctl start kubelet
await_crash_loop 'address already in use'
