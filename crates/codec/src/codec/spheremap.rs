//! Lambert's azimuthal equal-area projection, xy / sqrt(2 + 2z). The disc's whole rim means -Z.
//! Pranckevičius 2009, "Compact Normal Storage for Small G-Buffers".

use super::{Real, channel::Math};

/// The point of the disc for a unit vector.
pub fn encode([x, y, z]: [Real; 3]) -> [Real; 2] {
    // Near -Z, 1 + z has no digits left. The radius is also half the chord from +Z, which has.
    let radius = Math::sqrt(x * x + y * y + (z - 1.0) * (z - 1.0)) / 2.0;
    let ring = Math::sqrt(x * x + y * y);
    if ring > 0.0 { [x / ring * radius, y / ring * radius] } else { [radius, 0.0] }
}

/// The unit vector that two values stand for.
pub fn decode([u, v]: [Real; 2]) -> [Real; 3] {
    let squared = (u * u + v * v).min(1.0);
    let scale = 2.0 * Math::sqrt(1.0 - squared);
    [u * scale, v * scale, 1.0 - 2.0 * squared]
}
