# shellcheck shell=bash
other=$(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj /CN=kubernetes -days 3650 | base64 -w0)
sed -i "s|certificate-authority-data: .*|certificate-authority-data: $other|" /etc/kubernetes/kubelet.conf
systemctl restart kubelet
await_log 'certificate signed by unknown authority' 15
last_for 60
