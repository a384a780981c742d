//! The upper half of the octahedron over the whole square.

use glam::{DVec2, DVec3, dvec2};

use super::{Domain, Encoding, Step::*, Steps, oct};
use crate::codec::fold::{height, onto_octahedron};

pub const ENCODING: Encoding = Encoding {
    name: "hemi-oct",
    summary: "Turns the octahedron's upper diamond to fill the square. Only for z >= 0.",
    source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
    default_format: "rg8-snorm",
    domain: Domain::Hemisphere,
    steps: &[Remap, Round, Normalize],
    encode: |n, _| onto_square(n).extend(0.0),
    decode,
    ..oct::ENCODING
};

pub fn onto_square(n: DVec3) -> DVec2 {
    let p = onto_octahedron(n);
    dvec2(p.x + p.y, p.x - p.y)
}

fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    let xy = dvec2(e.x + e.y, e.x - e.y) / 2.0;
    (steps.unit_length)(xy.extend(height(xy)))
}
