# shellcheck shell=bash
# What every script here starts with.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export root PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

say() { echo "lucerna: $*" >&2; }

fail() {
    say "$@"
    exit 1
}

has() { command -v "$1" >/dev/null; }
