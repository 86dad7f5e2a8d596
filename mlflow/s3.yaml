apiVersion: v1
kind: Service
metadata: {name: s3}
spec:
  selector: {app.kubernetes.io/name: s3}
  ports: [{port: 8333}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: s3}
spec:
  serviceName: s3
  selector:
    matchLabels: {app.kubernetes.io/name: s3}
  template:
    metadata:
      labels: {app.kubernetes.io/name: s3, app.kubernetes.io/part-of: mlflow}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: s3
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          image: docker.io/chrislusf/seaweedfs:4.18
          # Only the S3 gateway, which checks keys, listens beyond the pod.
          command: [weed, server, -dir=/data, -ip=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
          args: [-master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0]
          env:
            - {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: mlflow, key: AWS_ACCESS_KEY_ID}}}
            - {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: mlflow, key: AWS_SECRET_ACCESS_KEY}}}
          ports: [{containerPort: 8333}]
          startupProbe: {httpGet: {path: /healthz, port: 8333}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /healthz, port: 8333}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: 8333}, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 2Gi}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
