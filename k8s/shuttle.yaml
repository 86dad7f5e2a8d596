# A pod that mounts the shared volume for a day, for `kubectl cp`.
apiVersion: v1
kind: Pod
metadata: {name: shuttle, namespace: coxa}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: work, persistentVolumeClaim: {claimName: coxa-work}}]
  containers:
    - name: shuttle
      image: docker.io/library/busybox:1.37.0
      command: [sleep, "86400"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      resources:
        limits: {cpu: 500m, memory: 256Mi}
      volumeMounts: [{name: work, mountPath: /workspace}]
