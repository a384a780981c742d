//! Octahedral codes of 12 + 12 bits, spread over three bytes.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles, dvec4, uvec2, uvec3};

use super::{Encoding, Step::*, Steps, oct};
use crate::codec::Kind;

pub const ENCODING: Encoding = Encoding {
    name: "oct-packed",
    summary: "Octahedral codes rounded to 12 + 12 bits and packed into three bytes.",
    source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\" (oct24)",
    default_format: "rgba8",
    channels: 3,
    bits: |_| 24,
    objection: |format| {
        (format.kind != Kind::Unorm || format.bits[0] != 8)
            .then_some("it needs three unsigned bytes")
    },
    steps: &[Fold, Remap, Normalize],
    pack: |e, steps| into_bytes(unsigned(e, steps).map(|u| (4095.0 * u).round_ties_even())),
    unpack,
    ..oct::ENCODING
};

pub fn unsigned(e: DVec3, steps: &Steps) -> DVec2 {
    steps.write(e).xy().clamp(DVec2::ZERO, DVec2::ONE)
}

/// Red and green take the low bytes, and blue both high nibbles.
pub fn into_bytes(codes: DVec2) -> DVec4 {
    let codes = codes.as_uvec2();
    let bytes = uvec3(codes.x % 256, codes.y % 256, codes.x / 256 + 16 * (codes.y / 256));
    (bytes.as_dvec3() / 255.0).extend(0.0)
}

fn unpack(texel: DVec4, steps: &Steps) -> DVec3 {
    let bytes = (texel * 255.0).round().as_uvec4();
    let u = (bytes.xy() + 256 * uvec2(bytes.z % 16, bytes.z / 16)).as_dvec2() / 4095.0;
    steps.read(dvec4(u.x, u.y, 0.0, 0.0))
}
