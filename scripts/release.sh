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
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/identity" ./cmd/identity
  cp -R README.md docs deploy "$stage/$name"
  mkdir "$stage/$name/api" "$stage/$name/examples"
  cp api/*.yaml api/*.json "$stage/$name/api"
  cp examples/*.sh examples/*.conf "$stage/$name/examples"
  tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
done
cd dist
shasum -a 256 "identity-$version"-*.tar.gz | tee "identity-$version.sha256"
