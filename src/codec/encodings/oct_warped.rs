//! Octahedral codes, moved by a cubic so that they cover the sphere almost evenly.
//! `docs/encodings.md` derives it. The coefficients are part of the stored format.

use glam::{DVec3, Vec3Swizzles};

use super::{Encoding, Step::*, Steps, oct};
use crate::codec::fold::{best_of_four, onto_octahedron, sgn};

pub const ENCODING: Encoding = Encoding {
    name: "oct-warped",
    summary: "Octahedral codes spread evenly by a cubic, with no table and no trigonometry.",
    source: "This project; see docs/encodings.md",
    default_format: "rg8-snorm",
    steps: &[Fold, Remap, Normalize],
    encode,
    decode,
    ..oct::ENCODING
};

fn warp(t: f64) -> f64 {
    t - 0.8028 * t * t.abs() + 0.488 * t * t * t
}

fn warp_slope(t: f64) -> f64 {
    1.0 - 2.0 * 0.8028 * t.abs() + 3.0 * 0.488 * t * t
}

/// The point p of the octahedron with warp(p) parallel to `n`, by Newton's method.
fn unwarp(n: DVec3) -> DVec3 {
    let a = n.abs();
    let improve = |p: DVec3, _| {
        let (warped, slope) = (p.map(warp), p.map(warp_slope));
        // The length at which the steps sum to zero, so that p stays on the face.
        let length = (warped / slope).element_sum() / (a / slope).element_sum();
        p + (length * a - warped) / slope
    };
    (0..4).fold(onto_octahedron(a), improve) * n.map(sgn)
}

fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    best_of_four(n, (steps.fold)(unwarp(n)), steps.format, |e| decode(e, steps))
}

fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    (steps.unit_length)((steps.unfold)(e.xy()).map(warp))
}
