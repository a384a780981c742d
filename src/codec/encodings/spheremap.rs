//! Lambert's azimuthal equal-area projection about +Z.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Encoding, Step::*, Steps, oct};

pub const ENCODING: Encoding = Encoding {
    name: "spheremap",
    summary: "Lambert's azimuthal projection onto a disc. Good near +Z, and singular at -Z.",
    source: "Pranckevi\u{10d}ius 2009, \"Compact Normal Storage for Small G-Buffers\"",
    steps: &[Remap, Round],
    encode,
    decode,
    ..oct::ENCODING
};

fn encode(n: DVec3, _: &Steps) -> DVec3 {
    // xy / sqrt(2 + 2z) has half the length of the chord from +Z. At -Z any point of the rim will do.
    (n.xy().normalize_or(DVec2::X) * n.distance(DVec3::Z) / 2.0).extend(0.0)
}

fn decode(e: DVec3, _: &Steps) -> DVec3 {
    let squared = e.xy().length_squared().min(1.0);
    (2.0 * e.xy() * (1.0 - squared).sqrt()).extend(1.0 - 2.0 * squared)
}
