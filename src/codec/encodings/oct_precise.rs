//! Octahedral codes, chosen by where they decode and not by rounding.

use glam::{DVec3, Vec3Swizzles};

use super::{Encoding, Step::*, Steps, oct};
use crate::codec::fold::best_of_four;

pub const ENCODING: Encoding = Encoding {
    name: "oct-precise",
    summary: "As oct, but takes the best of the four codes around the point. The decoder is the same.",
    source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
    steps: &[Fold, Remap, Normalize],
    encode,
    ..oct::ENCODING
};

fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    best_of_four(n, oct::encode(n, steps).xy(), steps.format, |e| oct::decode(e, steps))
}
