apiVersion: v1
kind: Service
metadata: {name: mlflow}
spec:
  selector: {app.kubernetes.io/name: mlflow}
  ports: [{port: 5000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mlflow}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: mlflow}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mlflow, app.kubernetes.io/part-of: mlflow}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: mlflow
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          image: coxa:mlflow
          env:
            - {name: BIND, value: 0.0.0.0}
            - {name: PGHOST, value: postgres}
            - {name: MLFLOW_S3_ENDPOINT_URL, value: "http://s3:8333"}
          envFrom: [{secretRef: {name: mlflow}}]
          ports: [{containerPort: 5000}]
          startupProbe: {httpGet: {path: /health, port: 5000}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /health, port: 5000}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /health, port: 5000}, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {cpu: "2", memory: 2Gi}
