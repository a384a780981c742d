//! Octahedral normal vectors: the one to start with.
//! Meyer et al. 2010, "On Floating-Point Normal Vectors".

use super::{
    Real,
    steps::{fold, normalize, onto_octahedron, unfold},
};

/// The point of the square for a unit vector.
pub fn encode(n: [Real; 3]) -> [Real; 2] {
    fold(onto_octahedron(n))
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    normalize(unfold(e))
}
