//! Longitude and latitude. Every ring has the same number of codes, so they crowd at the poles.
//! Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

use super::{Real, channel::Math, consts};

/// A unit vector's longitude, and its angle from +Z.
pub fn encode([x, y, z]: [Real; 3]) -> [Real; 2] {
    // acos(z) would lose its digits at the poles.
    let polar = Math::atan2(Math::sqrt(x * x + y * y), z);
    [Math::atan2(y, x) / consts::PI, 2.0 * polar / consts::PI - 1.0]
}

/// The unit vector that two values stand for.
pub fn decode([u, v]: [Real; 2]) -> [Real; 3] {
    let (longitude, polar) = (consts::PI * u, consts::PI * (v + 1.0) / 2.0);
    let ring = Math::sin(polar);
    [ring * Math::cos(longitude), ring * Math::sin(longitude), Math::cos(polar)]
}
