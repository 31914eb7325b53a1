apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-dns
  namespace: kube-system
spec:
  template:
    metadata:
      labels:
        app: kube-dns
    spec:
      containers:
        - name: main
          image: registry.k8s.io/dns/k8s-dns-kube-dns:1.23.1
