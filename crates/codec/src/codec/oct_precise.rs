//! Octahedral codes, chosen by where they decode and not by rounding. The decoder is plain oct's.
//! Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

use super::{
    Real,
    channel::Channel,
    steps::{best_of_four, fold, normalize, onto_octahedron, unfold},
};

/// The two values that `channel` can hold which decode nearest to a unit vector.
pub fn encode(n: [Real; 3], channel: Channel) -> [Real; 2] {
    best_of_four(n, fold(onto_octahedron(n)), channel, decode)
}

/// The unit vector that two values stand for.
pub fn decode(e: [Real; 2]) -> [Real; 3] {
    normalize(unfold(e))
}
