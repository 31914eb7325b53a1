apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  namespace: shop
spec:
  template:
    metadata:
      labels:
        app: billing
    spec:
      containers:
        - name: main
          image: openjdk:8u212-jre
