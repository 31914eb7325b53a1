# shellcheck shell=bash
kubectl -n kube-system create secret generic backup --from-literal=target=nightly
cat >/etc/kubernetes/backup-agent.yaml <<'END'
apiVersion: v1
kind: Pod
metadata:
  name: backup-agent
  namespace: kube-system
spec:
  containers:
  - name: agent
    image: localhost/busybox:1
    command: [busybox, sleep, "864000"]
    env:
    - name: TARGET
      valueFrom:
        secretKeyRef:
          name: backup
          key: target
END
mv /etc/kubernetes/backup-agent.yaml "$MANIFESTS/"
await_log 'static pods may not reference' 2
