name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: node:20-bookworm
      # The tests need orphans to be reaped, and root's view of other processes.
      # test/rig/offline makes namespaces (SYS_ADMIN), brings their loopback up (NET_ADMIN),
      # and mounts a /proc, which Docker's AppArmor profile denies even with the capability.
      options: >-
        --init --shm-size 1g --cap-add SYS_PTRACE
        --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: brew install tmux fish
      - name: Put Chrome on the PATH
        run: |
          mkdir "$RUNNER_TEMP/bin"
          printf '#!/bin/sh\nexec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"\n' >"$RUNNER_TEMP/bin/google-chrome"
          chmod +x "$RUNNER_TEMP/bin/google-chrome"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - run: npm test
      - name: Run the self-test under zsh, bash and fish
        if: ${{ !cancelled() }}
        run: |
          failed=0
          for shell in /bin/zsh /bin/bash "$(command -v fish)"; do
            SHELL=$shell node bin/moorage.js doctor --self-test || failed=1
          done
          exit $failed
      - run: npm run dist
        if: ${{ !cancelled() }}
