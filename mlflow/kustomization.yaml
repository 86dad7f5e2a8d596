# MLflow on PostgreSQL and an S3-compatible store. The Secret `mlflow` is made by hand: see docs/cluster.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [server.yaml, postgres.yaml, s3.yaml, network-policy.yaml]
