#!/usr/bin/env bash
# Makes sure that programs are on PATH, installing Debian's packages where it may.
#   scripts/system-packages.sh PROGRAM:PACKAGE...
set -euo pipefail

missing=()
for pair in "$@"; do
  command -v "${pair%%:*}" >/dev/null || missing+=("${pair##*:}")
done
[[ ${#missing[@]} == 0 ]] && exit 0

as_root=()
[[ $(id -u) == 0 ]] || as_root=(sudo --non-interactive)
apt() { ${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get --quiet=2 "$@"; }
if ! command -v apt-get >/dev/null || ! apt update || ! apt install --yes --no-install-recommends "${missing[@]}"; then
  echo "undertone: install these system packages (Debian's names) and run this again: ${missing[*]}" >&2
  exit 1
fi
