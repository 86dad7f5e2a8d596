#!/usr/bin/env bash
# Builds one target of the Dockerfile with buildah, on a Debian base that is made here, so that
# neither a container engine nor an image registry is needed. Run as root.
#   build-image.sh TARGET [arguments for buildah]
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$1 && shift
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
buildah() { command buildah --root "$work/store" --runroot "$work/run" --storage-driver vfs "$@"; }

[ -d .tools/debian ] || {
    debootstrap --variant=minbase --include=ca-certificates trixie "$work/debian"
    micromamba create --yes --quiet -p "$work/debian/opt/python" --relocate-prefix /opt/python \
        -c conda-forge "python=$(cat .python-version)"
    mkdir -p .tools && mv "$work/debian" .tools/debian
}
base=$(buildah from scratch)
buildah add --quiet "$base" .tools/debian /
buildah config --env PATH=/opt/python/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env PIP_CERT=/etc/ssl/certs/ca-certificates.crt "$base"  # conda's Python has its own bundle
buildah commit --quiet --rm "$base" localhost/debian

# The host's certificates, in case its network needs them to reach the package index.
buildah bud --isolation chroot --pull-never --build-arg BASE=localhost/debian --target "$target" \
    --volume /etc/ssl/certs/ca-certificates.crt:/etc/ssl/certs/ca-certificates.crt:ro \
    --tag localhost/coxa "$@" .
container=$(buildah from localhost/coxa)
buildah run --isolation chroot "$container" -- sh -ec '
    test "$(id -u)" = 1000
    coxa init /tmp/workspace --profile smoke && cd /tmp/workspace
    coxa compile --to kfp --out pipeline.yaml
    python -c "import coxa.training.fit"'
[ "$target" != cuda ] || buildah run --isolation chroot "$container" -- \
    python -c "from coxa.training.launching import can_compile; assert can_compile()"
