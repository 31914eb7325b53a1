server: https://192.0.2.10:9345
kubelet-arg:
  - "max-pods=200"
