#!/usr/bin/env bash
# Builds the release archives and their checksums into dist/.
#
#   scripts/release.sh v1.0.0
set -euo pipefail
cd "$(dirname "$0")/.."
version=${1:?usage: scripts/release.sh VERSION}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist
for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64; do
  name=identity-$version-${target/\//-}
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} \
    go build -trimpath -ldflags "-s -w -X pin.internal/identity/internal/cli.version=$version" -o "$stage/$name/identity" ./cmd/identity
  # The manual, and all that it points to.
  tar -cf - ./*.md docker-compose.yml docs deploy examples api/*.yaml api/*.json migrations/*.sql | tar -xf - -C "$stage/$name"
  tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
done
cd dist
shasum -a 256 "identity-$version"-*.tar.gz | tee "identity-$version.sha256"
