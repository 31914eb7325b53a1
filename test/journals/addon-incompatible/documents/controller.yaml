apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingress-nginx-controller
  namespace: ingress-nginx
spec:
  template:
    metadata:
      labels:
        app: ingress-nginx-controller
    spec:
      containers:
        - name: main
          image: k8s.gcr.io/ingress-nginx/controller:v0.48.1
