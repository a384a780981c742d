//! Octahedral codes of 12 + 12 bits, in three bytes.
//! Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
//!
//! ```
//! # use octalab_codec as octalab;
//! assert_eq!(octalab::codec::oct_packed::encode([0.0, 0.0, 1.0]), [0x00, 0x00, 0x88]);
//! ```

use super::{
    Real,
    channel::Math,
    steps::{fold, from_bytes, into_bytes, normalize, onto_octahedron, unfold},
};

pub(crate) fn quantise(u: Real) -> u16 {
    Math::rint(4095.0 * u.clamp(0.0, 1.0)) as u16
}

/// The three bytes for a unit vector.
pub fn encode(n: [Real; 3]) -> [u8; 3] {
    into_bytes(fold(onto_octahedron(n)).map(|e| quantise(0.5 * e + 0.5)))
}

/// The unit vector that three bytes stand for.
pub fn decode(bytes: [u8; 3]) -> [Real; 3] {
    normalize(unfold(from_bytes(bytes).map(|code| 2.0 * (Real::from(code) / 4095.0) - 1.0)))
}
