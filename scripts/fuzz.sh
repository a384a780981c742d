#!/usr/bin/env bash
# Fuzzes each reader for SECONDS (ten minutes unless given).
set -euo pipefail
cd "$(dirname "$0")/.."
command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
export CARGO_TARGET_DIR=$PWD/target/fuzz
for parser in ${PARSERS:-obj gltf fbx dds ktx2 npy directions spec}; do
    corpus=$CARGO_TARGET_DIR/corpus/$parser
    mkdir -p "$corpus"
    case $parser in
        obj) for obj in tests/data/obj-cases/*.obj; do
            { cat "$obj"; printf '\xff'; cat "${obj%obj}mtl" 2>/dev/null || true; } >"$corpus/$(basename "$obj")"
        done ;;
        gltf) cp tests/data/packed/*.glb "$corpus" ;;
        fbx) cp tests/data/square.fbx "$corpus" ;;
        ktx2) for format in 16 23 37 141 145; do
            python3 -c "import struct, sys; sys.stdout.buffer.write(b'\xabKTX 20\xbb\r\n\x1a\n' + struct.pack('<9I4I2Q3Q7II20s', $format, 1, 4, 4, 0, 0, 1, 1, 0, 104, 28, 132, 24, 0, 0, 156, 64, 64, 28, 0, 24 << 16 | 2, 0, 0, 0, 0, 18, b'KTXorientation\0ru') + bytes(range(64)))" >"$corpus/$format"
        done ;;
        npy) cp tests/data/dump-v1/*.npy "$corpus" ;;
        dds) for format in 10 24 34 45 49; do
            python3 -c "import struct, sys; sys.stdout.buffer.write(struct.pack('<4s4I56x2I4s20xI16x2I4xI4x', b'DDS ', 124, 0x1007, 2, 2, 32, 4, b'DX10', 0x1000, $format, 3, 1) + bytes(range(32)))" >"$corpus/$format"
        done ;;
        directions) head -5 tests/data/directions-10k.txt >"$corpus/seed" ;;
        spec) printf oct:rg8:no-unfold >"$corpus/seed" ;;
    esac
    # Only these two need the engine, which takes minutes more to build.
    case $parser in directions | spec) features=octalab ;; *) features= ;; esac
    # The parsers are safe Rust but for ufbx, so panics, crashes and hangs are what there is to find.
    PARSER=$parser cargo fuzz run --fuzz-dir tests/fuzz --features "$features" --sanitizer none parsers "$corpus" -- -max_total_time="${1:-600}" -timeout=10
done
