//! Unity's 12 + 12 bits. Its branch-free fold equals `oct`'s, so only the rounding differs here.

use super::{
    Encoding,
    oct_packed::{self, into_bytes, unsigned},
};

pub const ENCODING: Encoding = Encoding {
    name: "oct-unity",
    summary: "The bytes of oct-packed as Unity makes them: a branch-free fold, and floor(4095.5 u).",
    source: "Unity's Scriptable Render Pipeline, Packing.hlsl",
    pack: |e, steps| into_bytes((4095.5 * unsigned(e, steps)).floor()),
    ..oct_packed::ENCODING
};
