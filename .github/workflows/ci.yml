name: CI
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run needs Debian.
    container: node:24-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none, micromamba-binary-path: /usr/local/bin/micromamba }
      - run: .ci/run
