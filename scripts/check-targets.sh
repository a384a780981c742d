#!/usr/bin/env bash
# Type-checks all the code for Windows and macOS, and builds the codec library alone for WebAssembly.
# Each target needs its standard library: `rustup target add TARGET`, or conda-forge's `rust` with `rust-std-TARGET`.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --locked --package octalab --no-default-features --target wasm32-unknown-unknown
cargo tree --locked --package octalab --no-default-features --edges normal

# A check links nothing, so the dependencies' C and C++ need not be built. A tool that only leaves
# an empty archive stands in for each target's compiler and archiver.
stand_in=$PWD/target/no-compiler
mkdir -p target
cat >"$stand_in" <<'END'
#!/bin/sh
for word; do case $word in *.a) touch "${word#-out:}" ;; esac; done
END
chmod +x "$stand_in"
for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    TARGET_CC=$stand_in TARGET_CXX=$stand_in TARGET_AR=$stand_in \
        cargo check --locked --all-targets --target $target --config "target.$target.shaderc.rustc-link-lib=[]"
done
