#!/usr/bin/env bash
# Installs HEAD from `cargo package` and from a git URL. Each binary must then run every scene and
# command from an empty folder, with its sources gone.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-packages.sh test
# Only compiled dependencies are reused from here.
export CARGO_TARGET_DIR=$PWD/target
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone --quiet . "$work/checkout"
(cd "$work/checkout" && cargo package --quiet --workspace --locked --no-verify --target-dir "$work/packaged")
mkdir "$work/crate"
for crate in "$work"/packaged/package/*.crate; do
    tar -xzf "$crate" -C "$work/crate"
done
# A registry would serve the inner crates. Here their own packages stand in for it.
patches=()
for inner in assets codec inspect; do
    patches+=(--config "patch.crates-io.octalab-$inner.path='$(echo "$work/crate/octalab-$inner"-*)'")
done
cargo install --quiet "${patches[@]}" --path "$work"/crate/octalab-[0-9]* --root "$work/from-package"
# A home of its own would fetch every dependency again, so cargo's clone is removed by hand.
cargo install --quiet --locked --git "file://$work/checkout" --root "$work/from-git" octalab
for clone in "${CARGO_HOME:-$HOME/.cargo}"/git/db/checkout-*; do
    if grep -qs "$work/checkout" "$clone/FETCH_HEAD"; then
        rm -rf "$clone" "${clone/\/db\//\/checkouts\/}"
    fi
done
rm -rf "$work/checkout" "$work/crate" "$work/packaged"

for install in from-package from-git; do
    octalab=$work/$install/bin/octalab
    cd "$(mktemp -d -p "$work")"
    {
        for scene in $("$octalab" list | awk '/^scenes/ { on = 1; next } !NF { on = 0 } on { print $1 }'); do
            "$octalab" render --validate --scene "$scene" --out "$scene.png" --dump dump
        done
        printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >model.obj
        "$octalab" info model.obj
        "$octalab" probe 0 0.6 -0.8
        "$octalab" measure --samples 1000 --plot plot.png
        "$octalab" diagnose dump
        "$octalab" export --language glsl >codec.glsl
        "$octalab" diagnose --codec codec.glsl --format rg8
        "$octalab" bench model.obj --frames 2
        "$octalab" completions bash
        # shellcheck disable=SC2016
        xvfb-run -a bash -c '"$0" --validate & xdotool search --sync --onlyvisible --name "^octalab oct" windowfocus --sync sleep 1 key Escape; wait $!' "$octalab"
    } >log
    echo "$install: every scene and command ran"
done
