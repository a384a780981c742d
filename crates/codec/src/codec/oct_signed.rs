//! Half an octahedron, rotated by 45 degrees to fill the square, and a bit that says which half.
//! John White 2017, "Signed Octahedron Normal Encoding".

use super::{
    Real,
    steps::{height_over, normalize, onto_octahedron, sgn},
};

/// A point of the square, and the sign of z.
pub fn encode(n: [Real; 3]) -> [Real; 3] {
    let [x, y, z] = onto_octahedron(n);
    [x + y, y - x, sgn(z)]
}

pub(crate) fn to_octahedron([u, v, sign]: [Real; 3]) -> [Real; 3] {
    let (x, y) = ((u - v) / 2.0, (u + v) / 2.0);
    [x, y, sgn(sign) * height_over(x, y)]
}

/// The unit vector that three values stand for.
pub fn decode(e: [Real; 3]) -> [Real; 3] {
    normalize(to_octahedron(e))
}
