//! Longitude and latitude.

use std::f64::consts::PI;

use glam::{DVec3, Vec3Swizzles, dvec3};

use super::{Encoding, Step::*, Steps, oct};

pub const ENCODING: Encoding = Encoding {
    name: "spherical",
    summary: "Longitude and latitude. Codes crowd at the poles and are sparse at the equator.",
    source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
    steps: &[Remap, Round],
    encode,
    decode,
    ..oct::ENCODING
};

fn encode(n: DVec3, _: &Steps) -> DVec3 {
    let polar = n.xy().length().atan2(n.z);
    dvec3(n.y.atan2(n.x) / PI, 2.0 * polar / PI - 1.0, 0.0)
}

fn decode(e: DVec3, _: &Steps) -> DVec3 {
    let (sin, cos) = (PI * e.x).sin_cos();
    let (ring, z) = (PI * (e.y + 1.0) / 2.0).sin_cos();
    dvec3(ring * cos, ring * sin, z)
}
