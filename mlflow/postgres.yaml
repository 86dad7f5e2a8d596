apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  selector: {app.kubernetes.io/name: postgres}
  ports: [{port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres, app.kubernetes.io/part-of: mlflow}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: postgres
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          image: docker.io/library/postgres:17.6-bookworm
          env:
            - {name: POSTGRES_USER, value: mlflow}
            - {name: PGDATA, value: /var/lib/postgresql/data/mlflow}
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: mlflow, key: PGPASSWORD}}}
          ports: [{containerPort: 5432}]
          startupProbe: {exec: {command: [pg_isready, -U, mlflow]}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {exec: {command: [pg_isready, -U, mlflow]}, timeoutSeconds: 5}
          livenessProbe: {exec: {command: [pg_isready, -U, mlflow]}, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
