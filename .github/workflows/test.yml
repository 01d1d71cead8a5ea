name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # Debian has Chromium, Firefox and WebKit's driver as ordinary packages.
    runs-on: ubuntu-latest
    container: rust:1.96-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup component add clippy rustfmt
      - run: make test
