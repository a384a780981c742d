#!/usr/bin/env bash
# Installs the system packages that are missing: `install-packages.sh run` or `install-packages.sh test`.
set -euo pipefail

packages=(libshaderc-dev g++ libvulkan1 mesa-vulkan-drivers libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
if [[ ${1:-run} == test ]]; then
    packages+=(vulkan-validationlayers xvfb xauth xdotool renderdoccmd python3-renderdoc)
fi

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    cat >&2 <<END
This is not Debian, so nothing is installed for you. octalab needs:
  - a C++ compiler, and the Vulkan loader with a driver (Mesa's lavapipe will do)
  - shaderc, from the Vulkan SDK or your system; or cmake, git and python3 to build it
  - on Linux: libX11, libXcursor, libXi and libxkbcommon-x11
  - for the tests: the Khronos validation layer, Xvfb, xdotool, and RenderDoc with its Python module
END
    exit 0
fi

missing=()
for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing: ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2

# A build that ran before shaderc was there has remembered that it is not.
if [[ ${missing[0]} == libshaderc-dev ]]; then
    for profile in dev release; do
        cargo clean --quiet --manifest-path "$(dirname "$0")/../Cargo.toml" --profile $profile -p shaderc-sys -p octalab || true
    done
fi
