//! The stereographic projection from -Z, xy / (z + 1), scaled so that z down to -0.52 still fits.
//! Pranckevičius 2009, "Compact Normal Storage for Small G-Buffers", method 7.
//! The scale, 1.7777, is the one in Unity's built-in pipeline.

use super::Real;

/// The point of the plane for a unit vector. It can leave the square where z < -0.52.
pub fn encode([x, y, z]: [Real; 3]) -> [Real; 2] {
    // -Z itself would divide by zero.
    [x, y].map(|t| t / (z + 1.0).max(0.0001) / 1.7777)
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    let [u, v] = e.map(|t| t * 1.7777);
    let z_plus_one = 2.0 / (1.0 + u * u + v * v);
    [u * z_plus_one, v * z_plus_one, z_plus_one - 1.0]
}
