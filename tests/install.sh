#!/usr/bin/env bash
# Installs the command line from the packaged crate and from a git URL, and runs each outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$root/target/install

cargo package --manifest-path "$root/Cargo.toml" --locked --no-verify --allow-dirty
cd "$scratch"
tar -xzf "$CARGO_TARGET_DIR"/package/undertone-*.crate
cargo install --debug --locked --root packaged --path undertone-*/
cargo install --debug --locked --root cloned --git "file://$root" undertone

for route in packaged cloned; do
  $route/bin/undertone example bad-deploy "$route/demo"
  $route/bin/undertone analyze "$route/demo" --report "$route/report.html" >"$route/findings"
  grep '^1\. .*/api/checkout on web-3' "$route/findings"
  grep --quiet '<svg' "$route/report.html"
done
