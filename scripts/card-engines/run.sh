#!/usr/bin/env bash
# Draws the test card in other engines and diagnoses each screenshot. It needs Node.js and Chromium, and uses
# Blender if that is there. OCTALAB names a binary to use in place of a fresh release build.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ -v OCTALAB ]] || cargo build --release --locked
export OCTALAB=${OCTALAB:-$PWD/target/release/octalab}
mkdir -p target/card-engines
cp scripts/card-engines/* target/card-engines
cd target/card-engines
npm install --silent --no-audit --no-fund
"$OCTALAB" card --out card.glb >/dev/null
node shoot.js
