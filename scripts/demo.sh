#!/usr/bin/env bash
# Installs what is missing and opens the demo. With no display it writes a PNG. Arguments go to octalab.
set -euo pipefail
root=$(dirname "$0")/..
"$root/scripts/install-packages.sh" run
# With the profile and the features of scripts/test.sh, so that the two share one build.
exec cargo run --locked --features desktop-tests --manifest-path "$root/Cargo.toml" -- "$@"
