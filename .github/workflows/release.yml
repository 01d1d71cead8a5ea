name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  files:
    strategy:
      matrix:
        include:
          - { name: page, os: ubuntu-latest, target: release-page }
          # The oldest image on offer, so that the binary runs with older C libraries too.
          - { name: linux, os: ubuntu-22.04, target: release-cli }
          - { name: macos, os: macos-latest, target: release-cli }
          - { name: windows, os: windows-latest, target: release-cli }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.96.0
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: release/

  publish:
    needs: files
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: make checksums
      - run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
