apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
failCgroupV1: true
cgroupDriver: systemd
staticPodPath: /etc/kubernetes/manifests
