//! The three components as they are. Rounding changes the length too, so it is normalised on read.

use super::{Real, steps::normalize};

/// The unit vector itself.
pub fn encode(n: [Real; 3]) -> [Real; 3] {
    n
}

/// The unit vector that three values stand for.
pub fn decode(e: [Real; 3]) -> [Real; 3] {
    normalize(e)
}
