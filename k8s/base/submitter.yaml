# The account whose token `coxa submit` uses. Each overlay has its engine's role.
apiVersion: v1
kind: ServiceAccount
metadata: {name: coxa-submitter}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: coxa-submitter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: coxa-submitter}
subjects: [{kind: ServiceAccount, name: coxa-submitter}]
