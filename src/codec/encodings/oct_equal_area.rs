//! The octahedral layout with an equal-area map from the sphere.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec3, Vec3Swizzles, dvec3};

use super::{Encoding, Step::*, Steps, oct};
use crate::codec::fold::{best_of_four, sgn};

pub const ENCODING: Encoding = Encoding {
    name: "oct-equal-area",
    summary: "Gives every code the same solid angle, at the cost of trigonometry both ways.",
    source: "Clarberg 2008, \"Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD\"",
    default_format: "rg8-snorm",
    steps: &[Fold, Remap],
    encode,
    decode,
    ..oct::ENCODING
};

fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    let a = n.abs();
    let r = (a.xy().length_squared() / (1.0 + a.z)).sqrt();
    let share = a.y.atan2(a.x) / FRAC_PI_2;
    let p = dvec3(r * (1.0 - share), r * share, 1.0 - r) * n.map(sgn);
    best_of_four(n, (steps.fold)(p), steps.format, |e| decode(e, steps))
}

fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    let p = (steps.unfold)(e.xy());
    let a = p.abs();
    let r = (1.0 - a.z).max(0.0);
    let (sin, cos) = (FRAC_PI_2 * a.y / (a.x + a.y).max(f64::MIN_POSITIVE)).sin_cos();
    let ring = r * (2.0 - r * r).sqrt();
    dvec3(ring * cos, ring * sin, 1.0 - r * r) * p.map(sgn)
}
