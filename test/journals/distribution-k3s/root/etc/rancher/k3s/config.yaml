server: https://192.0.2.10:6443
kubelet-arg:
  - "max-pods=200"
