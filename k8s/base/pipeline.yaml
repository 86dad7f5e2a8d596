# What the pipeline's pods need. The names are those under `cluster` in params.yaml.
apiVersion: v1
kind: ServiceAccount
metadata: {name: coxa-pipeline}
---
# Both engines run their pods through Argo's executor, which reports its results this way.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: coxa-pipeline}
rules:
  - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: coxa-pipeline}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: coxa-pipeline}
subjects: [{kind: ServiceAccount, name: coxa-pipeline}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: coxa-work}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 200Gi}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: coxa}
data:
  MLFLOW_TRACKING_URI: http://mlflow.coxa.svc.cluster.local:5000
