//! `xyz` at whichever length rounds to the best direction.

use glam::DVec3;

use super::{Encoding, Step::*, Steps, xyz};
use crate::codec::{Kind, fold::nearest, format::round_even};

pub const ENCODING: Encoding = Encoding {
    name: "best-fit",
    summary: "As xyz, but scaled to the length whose code points nearest to the normal.",
    source: "Kaplanyan 2010, \"CryENGINE 3: Reaching the Speed of Light\"",
    objection: |format| (format.kind == Kind::Float).then_some("it searches an integer grid"),
    steps: &[Remap, Normalize],
    encode,
    ..xyz::ENCODING
};

fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    let per_unit = steps.format.codes_per_unit();
    let on_cube = n / n.abs().max_element();
    // One length for each code that the largest component can take.
    let lengths = (0..per_unit.ceil() as u32).map(|step| per_unit - f64::from(step));
    let candidates = lengths.map(|length| (on_cube * length + per_unit).map(round_even) - per_unit);
    nearest(n, candidates, |e| e) / per_unit
}
