# The account whose token `coxa submit --to argo` uses.
apiVersion: v1
kind: ServiceAccount
metadata: {name: coxa-submitter}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: coxa-submitter}
rules:
  - {apiGroups: [argoproj.io], resources: [workflowtemplates, workflows], verbs: [create, get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: coxa-submitter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: coxa-submitter}
subjects: [{kind: ServiceAccount, name: coxa-submitter}]
