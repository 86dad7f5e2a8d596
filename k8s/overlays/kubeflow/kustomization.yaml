apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: coxa
resources: [../../base, submitter.yaml]
patches:
  # Makes the namespace one that a multi-user Kubeflow Pipelines serves, and lets reach its API.
  - patch: |
      apiVersion: v1
      kind: Namespace
      metadata:
        name: coxa
        labels:
          pipelines.kubeflow.org/enabled: "true"
          app.kubernetes.io/part-of: kubeflow-profile
  # Kubeflow's launcher reads its own settings, and the key to its own store of logs.
  - target: {kind: Role, name: coxa-pipeline}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [""], resources: [configmaps], resourceNames: [kfp-launcher], verbs: [get]}
      - op: add
        path: /rules/-
        value: {apiGroups: [""], resources: [secrets], resourceNames: [mlpipeline-minio-artifact], verbs: [get]}
