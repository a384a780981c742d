//! The octahedron's upper half, rotated by 45 degrees to fill the square. The sign of z is lost.
//! Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

use super::{
    Real,
    steps::{height_over, normalize, onto_octahedron},
};

/// The point of the square for a unit vector with z >= 0.
pub fn encode(n: [Real; 3]) -> [Real; 2] {
    let [x, y, _] = onto_octahedron(n);
    [x + y, x - y]
}

pub(crate) fn to_octahedron([u, v]: [Real; 2]) -> [Real; 3] {
    let (x, y) = ((u + v) / 2.0, (u - v) / 2.0);
    [x, y, height_over(x, y)]
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    normalize(to_octahedron(e))
}
