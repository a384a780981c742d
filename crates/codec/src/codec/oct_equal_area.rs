//! The octahedral layout, with the same solid angle for every code.
//! Clarberg 2008, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD".

use super::{
    Real,
    channel::{Channel, Math},
    consts,
    steps::{best_of_four, fold, sgn, unfold},
};

/// Latitude picks a ring r of the octahedron, and longitude a place along its edge.
pub(crate) fn to_octahedron([x, y, z]: [Real; 3]) -> [Real; 3] {
    // This is sqrt(1 - |z|), in a form that keeps its digits at the poles.
    let r = Math::sqrt((x * x + y * y) / (1.0 + z.abs()));
    let fraction = Math::atan2(y.abs(), x.abs()) / consts::FRAC_PI_2;
    [r * (1.0 - fraction) * sgn(x), r * fraction * sgn(y), (1.0 - r) * sgn(z)]
}

pub(crate) fn from_octahedron([x, y, z]: [Real; 3]) -> [Real; 3] {
    let r = (1.0 - z.abs()).max(0.0);
    let longitude = consts::FRAC_PI_2 * y.abs() / (x.abs() + y.abs()).max(Real::MIN_POSITIVE);
    let ring = r * Math::sqrt(2.0 - r * r);
    let (sin, cos) = (Math::sin(longitude), Math::cos(longitude));
    [ring * cos * sgn(x), ring * sin * sgn(y), (1.0 - r * r) * sgn(z)]
}

/// The two values that `channel` can hold which decode nearest to a unit vector.
pub fn encode(n: [Real; 3], channel: Channel) -> [Real; 2] {
    best_of_four(n, fold(to_octahedron(n)), channel, decode)
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    from_octahedron(unfold(e))
}
