apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: coxa
resources: [namespace.yaml, pipeline.yaml, submitter.yaml, ../../mlflow]
