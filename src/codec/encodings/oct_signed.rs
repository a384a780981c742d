//! Half an octahedron over the whole square, and one more bit to say which half.

use glam::{DVec3, dvec2, dvec3};

use super::{Encoding, Step::*, Steps, oct};
use crate::codec::fold::{height, onto_octahedron, sgn};

pub const ENCODING: Encoding = Encoding {
    name: "oct-signed",
    summary: "Turns the octahedron's diamond to fill the square, with the sign of z in a third channel.",
    source: "John White 2017, \"Signed Octahedron Normal Encoding\"",
    default_format: "rgb10a2",
    values: 3,
    channels: 3,
    bits: |channel| 2 * channel + 1,
    steps: &[Remap, Round, Normalize],
    encode,
    decode,
    ..oct::ENCODING
};

fn encode(n: DVec3, _: &Steps) -> DVec3 {
    let p = onto_octahedron(n);
    dvec3(p.x + p.y, p.y - p.x, sgn(p.z))
}

fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    let xy = dvec2(e.x - e.y, e.x + e.y) / 2.0;
    (steps.unit_length)(xy.extend(sgn(e.z) * height(xy)))
}
