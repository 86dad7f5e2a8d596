#!/usr/bin/env bash
# Starts the tracking server, in its pod and in local.sh alike.
# Clients send artifacts through it, so only this process holds the store's keys.
set -euo pipefail
export MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI="" MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
export AWS_EC2_METADATA_DISABLED=true AWS_DEFAULT_REGION="${AWS_DEFAULT_REGION:-us-east-1}"
: "${PGHOST:?}" "${PGPASSWORD:?}" "${MLFLOW_S3_ENDPOINT_URL:?}" "${AWS_ACCESS_KEY_ID:?}" "${AWS_SECRET_ACCESS_KEY:?}"

# The bundled store makes the bucket at the first upload. libpq reads the host and the password
# from the environment, which keeps them off the command line.
exec mlflow server \
    --backend-store-uri postgresql+psycopg2://mlflow@/mlflow \
    --artifacts-destination "s3://${BUCKET:-mlflow}" \
    --host "${BIND:-127.0.0.1}" --port "${PORT:-5000}" --workers 1 \
    --allowed-hosts 'mlflow.*.svc.cluster.local:*,localhost:*,127.0.0.1:*'
