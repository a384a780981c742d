//! The normal's three components as they are.

use super::{Encoding, Step::*, oct};

pub const ENCODING: Encoding = Encoding {
    name: "xyz",
    summary: "The three components, normalised on read. Most of its codes lie off the sphere, unused.",
    source: "Common practice",
    default_format: "rgba8",
    values: 3,
    channels: 3,
    bits: |channel| 3 * channel,
    steps: &[Remap, Round, Normalize],
    encode: |n, _| n,
    decode: |e, steps| (steps.unit_length)(e),
    ..oct::ENCODING
};
