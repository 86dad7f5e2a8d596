# The pipeline's pods reach the server; the server reaches its two stores; nothing reaches outside.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: mlflow-server}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: mlflow}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: coxa-pipeline}
      ports: [{port: 5000}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/part-of: mlflow}
      ports: [{port: 5432}, {port: 8333}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: mlflow-stores}
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [postgres, s3]}]
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: mlflow}
      ports: [{port: 5432}, {port: 8333}]
