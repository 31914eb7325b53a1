apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: shop
  annotations: { nginx.ingress.kubernetes.io/proxy-buffering: "on" }
spec:
  backend: { serviceName: fallback, servicePort: 80 }
  tls: [{ hosts: [shop.example.com], secretName: shop-tls }]
  rules:
    - host: shop.example.com
      http:
        paths:
          - { path: /api, backend: { serviceName: api, servicePort: http } }
          - backend: { serviceName: web, servicePort: 8080 }
