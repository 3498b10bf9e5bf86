name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    container: debian:bookworm # Its packages of ZooKeeper and Chromium are those that the tests use.
    timeout-minutes: 90
    steps:
      - run: apt-get update -q && apt-get install -qy ca-certificates git gcc python3
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
          cache-dependency-path: "**/*.sum"
      - run: .ci/run
