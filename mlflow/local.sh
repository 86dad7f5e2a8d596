#!/usr/bin/env bash
# Runs MLflow on PostgreSQL and SeaweedFS's S3 gateway, all on loopback, until it is stopped.
#   mlflow/local.sh DIR [PORT]
# Needs initdb, postgres, weed and mlflow on PATH. It uses PORT to PORT+5, and 10000 above those.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: local.sh DIR [PORT]}"/{postgres,s3}
cd "$1"
export PORT=${2:-5000}

[ -f secrets.env ] || (umask 077 && for name in PGPASSWORD AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; do
    echo "$name=$(openssl rand -hex 16)"
done >secrets.env)
set -a
. ./secrets.env
PGHOST=127.0.0.1 PGPORT=$((PORT + 1)) MLFLOW_S3_ENDPOINT_URL=http://127.0.0.1:$((PORT + 2))
set +a

as_owner=()  # PostgreSQL refuses to run as root
if [ "$(id -u)" = 0 ]; then
    chown nobody postgres
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
trap exit INT TERM

if [ ! -f postgres/PG_VERSION ]; then
    "${as_owner[@]}" bash -c '
        initdb -D postgres -U mlflow -E UTF8 --auth scram-sha-256 --pwfile <(echo "$PGPASSWORD") &&
        echo "CREATE DATABASE mlflow" | postgres --single -D postgres postgres' >postgres.log 2>&1
fi
"${as_owner[@]}" postgres -D postgres -h 127.0.0.1 -k "" >>postgres.log 2>&1 &
weed server -dir s3 -ip 127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB 256 -volume.max 0 \
    -volume.preStopSeconds 0 -s3 -s3.port $((PORT + 2)) -s3.port.iceberg 0 -master.port $((PORT + 3)) \
    -volume.port $((PORT + 4)) -filer.port $((PORT + 5)) >s3.log 2>&1 &

wait_for() {
    curl --silent --output /dev/null --retry 90 --retry-delay 1 --retry-connrefused "$1" ||
        { echo "$1 did not start; see the logs in $PWD" >&2 && exit 1; }
}
wait_for "$MLFLOW_S3_ENDPOINT_URL/healthz"
bash "$here/serve.sh" >mlflow.log 2>&1 &
wait_for "http://127.0.0.1:$PORT/health"
echo "export MLFLOW_TRACKING_URI=http://127.0.0.1:$PORT"
wait -n
