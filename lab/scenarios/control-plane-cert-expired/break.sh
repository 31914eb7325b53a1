# shellcheck shell=bash
expired=$(sign_expired "$PKI/apiserver.crt" "$PKI/apiserver.key")
echo "$expired" >"$PKI/apiserver.crt"
systemctl restart kubelet
await_log 'certificate has expired' 15
last_for 60
