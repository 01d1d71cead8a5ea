#!/usr/bin/env bash
# Runs Python with the packages of a requirements file, which it first installs among the build's tools.
#   scripts/toolchain.sh scripts/python.sh REQUIREMENTS ARGUMENT...
set -euo pipefail

folder=$UNDERTONE_TOOLS/python-$(cksum <"$1" | cut -d' ' -f1)
if [[ ! -e $folder/.installed ]]; then
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" >&2
  touch "$folder/.installed"
fi
shift
PATH=$folder/bin:$PATH PYTHONDONTWRITEBYTECODE=1 exec python "$@"
