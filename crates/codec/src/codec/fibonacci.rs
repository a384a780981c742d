//! The index of the nearest point of a golden-angle spiral, written as two digits.
//! Keinert et al. 2015, "Spherical Fibonacci Mapping".

use super::{
    Real,
    channel::{Channel, Math},
    consts,
    steps::nearest,
};

/// The steps of a digit between the values 0 and 1, and how many digits there are.
/// Only 10 bits of a channel are used: 32-bit floats cannot tell more points apart.
fn digits_of(channel: Channel) -> (Real, i32) {
    let per_unit = channel.codes_per_unit.map_or(511.5, |per_unit| per_unit.min(511.5));
    (per_unit, (2.0 * per_unit) as i32 + 1)
}

/// Where a point lies about Z, in turns from -1/2 to 1/2. The factor is 2^32 over the golden ratio,
/// and the overflow drops the whole turns exactly. In floats this is up to a degree off.
fn turns(index: i32) -> Real {
    index.wrapping_mul(2_654_435_769_u32 as i32) as Real / 4_294_967_296.0
}

fn spiral_point(index: i32, count: i32) -> [Real; 3] {
    let depth = (index as Real + 0.5) / count as Real;
    let (longitude, ring) = (consts::TAU * turns(index), 2.0 * Math::sqrt(depth * (1.0 - depth)));
    [ring * Math::cos(longitude), ring * Math::sin(longitude), 1.0 - 2.0 * depth]
}

/// In (turns, index) the points form a lattice, which any two consecutive Fibonacci numbers span.
/// With the pair whose cell is squarest at this latitude, the nearest point is one step away at most.
fn nearest_index(n: [Real; 3], count: i32) -> i32 {
    let [x, y, z] = n.map(|t| t.clamp(-1.0, 1.0));
    let squarest = count as Real * consts::PI * (x * x + y * y) / Math::sqrt(5.0);
    let (mut fewer, mut more) = (1, 2);
    while (more * more) as Real <= squarest {
        (fewer, more) = (more, fewer + more);
    }
    let [a, b] = [fewer, more].map(|step| [turns(step), step as Real]);
    let place = [Math::atan2(y, x) / consts::TAU, (count as Real * (1.0 - z) - 1.0) / 2.0];
    let wedge = |p: [Real; 2], q: [Real; 2]| p[0] * q[1] - p[1] * q[0];
    let [i, j] = [wedge(place, b), wedge(a, place)].map(|w| Math::round(w / wedge(a, b)) as i32);
    let around = (0..9).map(|k| (i + k % 3 - 1) * fewer + (j + k / 3 - 1) * more);
    nearest(n, around.map(|index| index.clamp(0, count - 1)), |index| spiral_point(index, count))
}

/// The digits of the point nearest to a unit vector, the low one first.
pub fn encode(n: [Real; 3], channel: Channel) -> [Real; 2] {
    let (per_unit, base) = digits_of(channel);
    let index = nearest_index(n, base * base);
    [index % base, index / base].map(|digit| digit as Real / per_unit - 1.0)
}

/// The unit vector that two digits stand for.
pub fn decode(e: [Real; 2], channel: Channel) -> [Real; 3] {
    let (per_unit, base) = digits_of(channel);
    let [low, high] = e.map(|value| Math::round((value.clamp(-1.0, 1.0) + 1.0) * per_unit) as i32);
    spiral_point(low + base * high, base * base)
}
