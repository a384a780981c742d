//! Two components, with z rebuilt from them.

use glam::{DVec3, Vec3Swizzles};

use super::{Domain, Encoding, Step::*, Steps, oct};

pub const ENCODING: Encoding = Encoding {
    name: "xy",
    summary: "Stores x and y and rebuilds a positive z. Only for z >= 0, and poor near z = 0.",
    source: "Pranckevi\u{10d}ius 2009, \"Compact Normal Storage for Small G-Buffers\"",
    domain: Domain::Hemisphere,
    steps: &[Remap, Round],
    encode: |n, _| n.with_z(0.0),
    decode,
    ..oct::ENCODING
};

fn decode(e: DVec3, _: &Steps) -> DVec3 {
    // Rounding can put a code just outside the disc.
    let xy = e.xy().clamp_length_max(1.0);
    xy.extend((1.0 - xy.length_squared()).max(0.0).sqrt())
}
