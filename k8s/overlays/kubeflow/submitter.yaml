# Kubeflow's API asks Kubernetes whether the caller has these.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: coxa-submitter}
rules:
  - {apiGroups: [pipelines.kubeflow.org], resources: [experiments], verbs: [create, list]}
  - {apiGroups: [pipelines.kubeflow.org], resources: [runs], verbs: [create, get, readLog]}
  - {apiGroups: [""], resources: [serviceaccounts], resourceNames: [coxa-pipeline], verbs: [use]}
