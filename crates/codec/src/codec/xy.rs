//! Stores x and y, and rebuilds z as positive. Near z = 0 one step of x or y is a large step of z.
//! Pranckevičius 2009, "Compact Normal Storage for Small G-Buffers".

use super::{Real, channel::Math, steps::normalize};

/// The first two components of a unit vector with z >= 0.
pub fn encode([x, y, _]: [Real; 3]) -> [Real; 2] {
    [x, y]
}

/// The unit vector that two values stand for.
pub fn decode([x, y]: [Real; 2]) -> [Real; 3] {
    // Rounding can put a code just outside the disc.
    normalize([x, y, Math::sqrt((1.0 - (x * x + y * y)).max(0.0))])
}
