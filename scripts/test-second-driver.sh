#!/usr/bin/env bash
# Runs the tests on two more drivers: Mesa 26's lavapipe, from conda-forge, and SwiftShader, from Debian's
# chromium. DRIVERS picks among them, and arguments are the names of tests.
set -euo pipefail
cd "$(dirname "$0")/.."
for driver in ${DRIVERS:-mesa-26 swiftshader}; do
    skipped=()
    case $driver in
        mesa-26)
            prefix=$PWD/target/mesa-26
            command -v micromamba >/dev/null || { echo "Install micromamba first." >&2; exit 1; }
            [[ -d $prefix ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'mesa-lavapipe=26'
            manifest=$(echo "$prefix"/share/vulkan/icd.d/lvp_icd*.json) ;;
        swiftshader)
            manifest=/usr/lib/chromium/vk_swiftshader_icd.json
            [[ -f $manifest ]] || { echo "Install chromium first." >&2; exit 1; }
            # RenderDoc's shader debugger gives no trace on it.
            skipped=(--skip renderdoc::) ;;
        *) echo "There is no driver '$driver'." >&2; exit 1 ;;
    esac
    VK_ICD_FILENAMES=$manifest scripts/test.sh -- "${skipped[@]}" "$@"
done
