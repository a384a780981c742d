//! Octahedral normal vectors. The other encodings are written as changes to this row.

use glam::{DVec3, Vec3Swizzles};

use super::{Domain, Encoding, Step::*, Steps};
use crate::codec::fold::onto_octahedron;

pub const ENCODING: Encoding = Encoding {
    name: "oct",
    summary: "Projects onto the octahedron and folds its lower half into the corners of a square.",
    source: "Meyer et al. 2010, \"On Floating-Point Normal Vectors\"",
    default_format: "rg8",
    domain: Domain::Sphere,
    values: 2,
    channels: 2,
    bits: |channel| 2 * channel,
    objection: |_| None,
    steps: &[Fold, Remap, Round, Normalize],
    encode,
    pack: |e, steps| steps.write(e),
    unpack: |texel, steps| steps.read(texel),
    decode,
};

pub fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    (steps.fold)(onto_octahedron(n)).extend(0.0)
}

pub fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    (steps.unit_length)((steps.unfold)(e.xy()))
}
