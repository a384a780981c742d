//! The index of the nearest point of a golden-angle spiral.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3Swizzles, dvec2, dvec3};

use super::{Encoding, Steps, oct};
use crate::codec::fold::nearest;

pub const ENCODING: Encoding = Encoding {
    name: "fibonacci",
    summary: "The index of the nearest spherical Fibonacci point, split over two channels.",
    source: "Keinert et al. 2015, \"Spherical Fibonacci Mapping\"",
    objection: |format| {
        (format.bits[0] > 10).then_some("32-bit floats cannot tell that many spiral points apart")
    },
    steps: &[],
    encode,
    decode,
    ..oct::ENCODING
};

/// The golden ratio's fraction of a turn, in 32 bits. Wrapping multiplication takes the phase.
const GOLDEN_TURN: i32 = 2_654_435_769_u32 as i32;

/// Where a point lies about Z, in turns from -1/2 to 1/2.
fn turns(index: i32) -> f64 {
    f64::from(index.wrapping_mul(GOLDEN_TURN)) / 32f64.exp2()
}

fn point(index: i32, count: i32) -> DVec3 {
    let z = 1.0 - f64::from(2 * index + 1) / f64::from(count);
    let (sin, cos) = (TAU * turns(index)).sin_cos();
    (dvec2(cos, sin) * (1.0 - z * z).sqrt()).extend(z)
}

/// In (turns, index) the points are a lattice, and any two consecutive Fibonacci numbers of steps
/// span it. The pair whose cell is squarest at this latitude leaves few points to try.
fn nearest_index(n: DVec3, count: i32) -> i32 {
    let squarest = f64::from(count) * PI * n.xy().length_squared() / 5f64.sqrt();
    let (mut short, mut long) = (1, 2);
    while f64::from(long * long) <= squarest {
        (short, long) = (long, short + long);
    }
    let step = |points: i32| dvec2(turns(points), f64::from(points));
    let place = dvec2(n.y.atan2(n.x) / TAU, (f64::from(count) * (1.0 - n.z) - 1.0) / 2.0);
    let cell =
        (glam::DMat2::from_cols(step(short), step(long)).inverse() * place).round().as_ivec2();
    let around = (0..9).map(|k| (cell.x + k % 3 - 1) * short + (cell.y + k / 3 - 1) * long);
    nearest(n, around.map(|index| index.clamp(0, count - 1)), |index| point(index, count))
}

/// How many codes a channel has: the base in which the index is written.
fn base(steps: &Steps) -> i32 {
    (2.0 * steps.format.codes_per_unit()) as i32 + 1
}

fn encode(n: DVec3, steps: &Steps) -> DVec3 {
    let base = base(steps);
    let index = nearest_index(n, base * base);
    let digits = dvec3(f64::from(index % base), f64::from(index / base), 0.0);
    digits / steps.format.codes_per_unit() - 1.0
}

fn decode(e: DVec3, steps: &Steps) -> DVec3 {
    let base = base(steps);
    let digits = ((e + 1.0) * steps.format.codes_per_unit()).round().as_ivec3();
    point(digits.x + base * digits.y, base * base)
}
