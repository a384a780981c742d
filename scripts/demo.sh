#!/usr/bin/env bash
# Installs what is missing and opens the demo. With no display it writes a PNG. Arguments go to octalab.
set -euo pipefail
root=$(dirname "$0")/..
"$root/scripts/install-packages.sh" run
exec cargo run --release --locked --manifest-path "$root/Cargo.toml" -- "$@"
