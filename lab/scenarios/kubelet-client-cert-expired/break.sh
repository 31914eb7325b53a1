# shellcheck shell=bash
expired=$(sign_expired "$CLIENT_PEM" "$CLIENT_PEM")
set_client_certificate "$expired"
systemctl restart kubelet
await_crash_loop 'client certificate.* expired'
