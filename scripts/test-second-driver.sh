#!/usr/bin/env bash
# Runs the tests on Mesa 26's lavapipe, from conda-forge. It needs micromamba. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/target/mesa-26
command -v micromamba >/dev/null || { echo "Install micromamba first." >&2; exit 1; }
[[ -d $prefix ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'mesa-lavapipe=26'
VK_ICD_FILENAMES=$(echo "$prefix"/share/vulkan/icd.d/lvp_icd*.json)
export VK_ICD_FILENAMES
exec scripts/test.sh "$@"
