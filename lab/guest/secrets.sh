# shellcheck shell=bash
# Runs in the guest, after helpers.sh. Puts the node's real secrets where a careless operator leaves them, stops the
# kubelet with one of them so that the verdict quotes it, and prints each secret as a line "NAME BASE64".
bootstrap=$(kubeadm token create)
account=$(kubectl create token default)
sed -e '/client-key:/d' -e "s/client-certificate: .*/token: $bootstrap/" /etc/kubernetes/kubelet.conf \
  >/etc/kubernetes/bootstrap-kubelet.conf
{
  echo "kubeadm join 192.0.2.10:6443 --token $bootstrap"
  echo "curl -H \"Authorization: Bearer $account\" https://192.0.2.10:6443/api"
  cat /etc/kubernetes/admin.conf "$CLIENT_PEM"
  python3 -c 'import json, sys; print(json.dumps({"key": sys.stdin.read()}))' <"$PKI/sa.key"
} | systemd-cat -t kubelet
add_flag "--token=$bootstrap"
systemctl restart kubelet
await_crash_loop 'unknown flag' >/dev/null

show() { echo "$1 $(base64 -w0)"; }
printf %s "${bootstrap#*.}" | show bootstrap-token
printf %s "${account##*.}" | show service-account-token
for file in /var/lib/kubelet/pods/*/volumes/*/*/token; do
  [ ! -f "$file" ] || cut -d. -f3 "$file" | tr -d '\n' | show "$file"
done
grep -rlE 'BEGIN (RSA |EC )?PRIVATE KEY' /etc/kubernetes /var/lib/kubelet/pki | while read -r file; do
  echo "$file $(base64 -w0 "$file")"
done
grep -l client-key-data /etc/kubernetes/*.conf | while read -r file; do
  sed -n 's/.*client-key-data: //p' "$file" | base64 -d | show "$file"
done
