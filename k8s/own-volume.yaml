# Gives the shared volume's top folder to the pods' user, once. No pod has fsGroup for that: most
# ReadWriteMany volumes ignore it, and on the others each pod would first walk through every file.
apiVersion: batch/v1
kind: Job
metadata: {name: own-volume, namespace: coxa}
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: work, persistentVolumeClaim: {claimName: coxa-work}}]
      containers:
        - name: chown
          image: docker.io/library/busybox:1.37.0
          command: [chown, "1000:1000", /workspace]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [CHOWN]}}
          resources:
            limits: {cpu: 100m, memory: 32Mi}
          volumeMounts: [{name: work, mountPath: /workspace}]
