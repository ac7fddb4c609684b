name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Debian, because .ci/run installs from it. Ubuntu's chromium is a snap.
    container:
      image: golang:1.26-bookworm
      options: --init
    env:
      GOFLAGS: -buildvcs=false
      GOTOOLCHAIN: auto
    steps:
      - uses: actions/checkout@v5
      - run: apt-get -qq update && apt-get -qq install --yes bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # This Debian's own Node is 18.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run

  eventstoredb:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    services:
      eventstore:
        image: eventstore/eventstore:23.10.8-bookworm-slim
        env:
          EVENTSTORE_CLUSTER_SIZE: "1"
          EVENTSTORE_INSECURE: "true"
          EVENTSTORE_TELEMETRY_OPTOUT: "true"
        ports:
          - 2113:2113
    env:
      IDENTITY_TEST_LONG: "1"
      IDENTITY_TEST_ESDB_URL: esdb://localhost:2113?tls=false
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: curl --fail --retry 60 --retry-delay 1 --retry-all-errors http://localhost:2113/health/live
      - run: go test ./test/acceptance -run '/esdb' -parallel 1
      - run: go test ./internal/eventstore/esdb
