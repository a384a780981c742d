//! The bytes of Unity's "Accurate G-buffer normals" (Scriptable Render Pipeline, Packing.hlsl).

use super::{
    Real,
    steps::{fold, from_bytes, into_bytes, normalize, onto_octahedron, unfold},
};

/// Not rounding: it is up to a whole step low near u = 0, and half a step off near u = 1.
pub(crate) fn quantise(u: Real) -> u16 {
    (4095.5 * u.clamp(0.0, 1.0)) as u16
}

/// The three bytes for a unit vector.
pub fn encode(n: [Real; 3]) -> [u8; 3] {
    into_bytes(fold(onto_octahedron(n)).map(|e| quantise(0.5 * e + 0.5)))
}

/// The unit vector that three bytes stand for.
pub fn decode(bytes: [u8; 3]) -> [Real; 3] {
    normalize(unfold(from_bytes(bytes).map(|code| 2.0 * (Real::from(code) / 4095.0) - 1.0)))
}
