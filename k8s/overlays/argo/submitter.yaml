# Argo's server acts with the caller's own token.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: coxa-submitter}
rules:
  - {apiGroups: [argoproj.io], resources: [workflowtemplates, workflows], verbs: [create, get]}
  # For a failed stage's last lines.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
