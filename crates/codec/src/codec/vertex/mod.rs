//! A vertex's normal, tangent and sign in 8 or 4 bytes. Each `decode` has a twin in `shaders/vertex/`.
//!
//! ```
//! # use octalab_codec as octalab;
//! use octalab::codec::vertex::{TangentFrame, oct_diamond};
//!
//! let frame = TangentFrame { normal: [0.0, 0.6, 0.8], tangent: [-1.0, 0.0, 0.0], sign: -1.0 };
//! let word: u32 = oct_diamond::encode(frame);
//! let decoded = oct_diamond::decode(word);
//! assert!(decoded.normal[2] > 0.79 && decoded.tangent[0] < -0.99 && decoded.sign == -1.0);
//! ```

pub mod oct_diamond;
pub mod qtangent;
pub mod snorm8;

/// The bitangent is `sign * cross(normal, tangent)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TangentFrame {
    /// Of length 1.
    pub normal: [f32; 3],
    /// Of length 1, and perpendicular to the normal.
    pub tangent: [f32; 3],
    /// -1 where the UVs are mirrored, and otherwise 1.
    pub sign: f32,
}
