//! Octahedral codes, moved by a cubic so that they cover the sphere almost evenly.
//! octalab's docs/encodings.md derives it, and credits the warped maps that came before.
//!
//! ```
//! # use octalab_codec as octalab;
//! use octalab::codec::{Channel, oct_warped};
//!
//! let channel = Channel::SNORM8;
//! let codes = oct_warped::encode([0.6, 0.0, -0.8], channel).map(|e| channel.pack(e));
//! let [x, _, z] = oct_warped::decode(codes.map(|code| channel.unpack(code)));
//! assert!((0.6 * x - 0.8 * z).acos().to_degrees() < 0.52);
//! ```

use super::{
    Real,
    channel::Channel,
    steps::{best_of_four, fold, normalize, onto_octahedron, sgn, unfold},
};

/// Fitted to minimise the covering radius of the 8 + 8-bit SNORM codes, and part of the stored format.
pub(crate) fn warp(t: Real) -> Real {
    t - 0.8028 * t * t.abs() + 0.488 * t * t * t
}

/// One step of Newton's method towards the point p of a face with warp(p) parallel to `a`.
fn refined(p: [Real; 3], a: [Real; 3]) -> [Real; 3] {
    let slope = p.map(|t| 1.0 - 2.0 * 0.8028 * t + 3.0 * 0.488 * t * t);
    let sum = |v: [Real; 3]| v[0] / slope[0] + v[1] / slope[1] + v[2] / slope[2];
    // At this scale the three steps sum to zero, so p stays on the face.
    let scale = sum(p.map(warp)) / sum(a);
    [0, 1, 2].map(|i| p[i] + (scale * a[i] - warp(p[i])) / slope[i])
}

/// The point p of the octahedron with warp(p) parallel to `n`, near enough for the search. The fitted
/// first guess is within a fifth of an 8-bit step.
pub(crate) fn unwarp(n: [Real; 3], channel: Channel) -> [Real; 3] {
    let a = n.map(Real::abs);
    let p = onto_octahedron(a.map(|t| t * (1.8222 + t.clamp(0.1081, 0.9058))));
    let is_coarse = channel.codes_per_unit.is_some_and(|per_unit| per_unit <= 128.0);
    let p = if is_coarse { p } else { refined(p, a) };
    [0, 1, 2].map(|i| p[i] * sgn(n[i]))
}

/// The two values that `channel` can hold which decode nearest to a unit vector.
pub fn encode(n: [Real; 3], channel: Channel) -> [Real; 2] {
    best_of_four(n, fold(unwarp(n, channel)), channel, decode)
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    normalize(unfold(e).map(warp))
}
