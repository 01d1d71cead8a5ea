#!/usr/bin/env bash
# Runs a command with the build's tools on PATH, and first installs those that are missing.
#   scripts/toolchain.sh cargo test
# ALSO=PROGRAM=VERSION asks for one more program from conda-forge.
# Whatever it installs goes under $UNDERTONE_TOOLS (default: ~/.cache/undertone).
set -euo pipefail

rust_version=1.96.0
oldest_rust=1.95.0
node_version=22
oldest_node=20.19.0
wasm=wasm32-unknown-unknown
root=$(cd "$(dirname "$0")/.." && pwd)
bindgen_version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' "$root/Cargo.toml")
tools=${UNDERTONE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/undertone}

have() { command -v "$1" >/dev/null; }
at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }
fail() { echo "undertone: $*" >&2; exit 1; }

# Installs conda-forge's packages into a folder, unless a finished install is there, and uses them.
from_conda() {
  local folder=$tools/$1 missing=$2
  shift 2
  if [[ ! -e $folder/.installed ]]; then
    have micromamba || fail "$missing is missing. Install it, or install micromamba and this script will fetch it."
    MAMBA_ROOT_PREFIX=$tools/mamba micromamba create --yes --quiet --prefix "$folder" --override-channels -c conda-forge "$@" >&2
    touch "$folder/.installed"
  fi
  PATH=$folder/bin:$PATH
}

recent_rust() { have rustc && at_least "$(rustc --version | cut -d' ' -f2)" $oldest_rust; }
has_wasm() { [[ -d $(rustc --print target-libdir --target $wasm) ]]; }
rustup_adds_wasm() { have rustup && rustup target add $wasm >/dev/null 2>&1; }

if [[ -e $tools/rust-$rust_version/.installed ]] || ! recent_rust || ! { has_wasm || rustup_adds_wasm; }; then
  from_conda "rust-$rust_version" "Rust $oldest_rust or later with the $wasm target" \
    "rust=$rust_version" "rust-std-$wasm=$rust_version"
fi

if ! have cc; then
  linker=$(compgen -G "$tools/rust-$rust_version/bin/*-conda-*-cc" | head -n 1) ||
    fail "a C linker is missing. Install your system's compiler (Debian: apt-get install gcc)."
  host=$(rustc --print host-tuple | tr 'a-z-' 'A-Z_')
  export "CARGO_TARGET_${host}_LINKER=$linker"
fi

if ! have node || ! have npm || ! at_least "$(node -p process.versions.node)" $oldest_node; then
  from_conda "node-$node_version" "Node.js $oldest_node or later" "nodejs=$node_version"
fi

PATH=$tools/wasm-bindgen-$bindgen_version/bin:$PATH
if ! have wasm-bindgen || [[ $(wasm-bindgen --version) != "wasm-bindgen $bindgen_version" ]]; then
  # An unoptimised build takes a fraction of the time, and is fast enough.
  cargo install wasm-bindgen-cli --version "$bindgen_version" --locked --debug \
    --config profile.dev.debug=false --root "$tools/wasm-bindgen-$bindgen_version" >&2
fi

if [[ -n ${ALSO:-} ]] && ! have "${ALSO%%=*}"; then
  from_conda "${ALSO/=/-}" "${ALSO%%=*}" "$ALSO"
fi

export PATH=$root/node_modules/.bin:$PATH UNDERTONE_TOOLS=$tools
exec "$@"
