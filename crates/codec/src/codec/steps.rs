//! The steps that encodings share: the octahedron and its fold (Meyer et al. 2010), and the search.

use super::{
    Real,
    channel::{Channel, Math, codes_around},
};

/// +1 for zero, of either sign. `signum` gives -1 for -0.0.
pub(crate) fn sgn(t: Real) -> Real {
    if t >= 0.0 { 1.0 } else { -1.0 }
}

pub(crate) fn normalize([x, y, z]: [Real; 3]) -> [Real; 3] {
    let scale = 1.0 / Math::sqrt(x * x + y * y + z * z);
    [x * scale, y * scale, z * scale]
}

/// Scales a direction until |x| + |y| + |z| = 1.
pub(crate) fn onto_octahedron([x, y, z]: [Real; 3]) -> [Real; 3] {
    let sum = x.abs() + y.abs() + z.abs();
    [x / sum, y / sum, z / sum]
}

/// The octahedron's height over a point of the square: negative outside the diamond |x| + |y| <= 1.
pub(crate) fn height_over(x: Real, y: Real) -> Real {
    1.0 - (x.abs() + y.abs())
}

/// Octahedron to square. The upper half drops onto the diamond.
/// The lower half is mirrored in the diamond's edges, out into the corners.
pub(crate) fn fold([x, y, z]: [Real; 3]) -> [Real; 2] {
    if z >= 0.0 { [x, y] } else { [(1.0 - y.abs()) * sgn(x), (1.0 - x.abs()) * sgn(y)] }
}

/// Square to octahedron. The mirroring is its own inverse.
pub(crate) fn unfold([x, y]: [Real; 2]) -> [Real; 3] {
    let z = height_over(x, y);
    let [x, y] = fold([x, y, z]);
    [x, y, z]
}

pub(crate) fn cross([a, b, c]: [Real; 3], [x, y, z]: [Real; 3]) -> [Real; 3] {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

pub(crate) fn dot([a, b, c]: [Real; 3], [x, y, z]: [Real; 3]) -> Real {
    a * x + b * y + c * z
}

/// Of `candidates`, the first of those whose direction is nearest to `n`.
pub(crate) fn nearest<T: Copy + Default>(
    n: [Real; 3],
    candidates: impl IntoIterator<Item = T>,
    direction_of: impl Fn(T) -> [Real; 3],
) -> T {
    let (mut best, mut best_direction, mut least) = (T::default(), n, Real::INFINITY);
    for candidate in candidates {
        let direction = direction_of(candidate);
        // The squared tangent of the angle. Dot products are too coarse to rank 16-bit codes.
        let (across, along) = (cross(direction, n), dot(direction, n).max(Real::EPSILON));
        let gap = dot(across, across) / (along * along);
        // An equal is no better, whatever the last digits say.
        let is_same = || least.is_finite() && cross(direction, best_direction) == [0.0; 3];
        if gap < least * (1.0 - 1e-9) && !is_same() {
            (best, best_direction, least) = (candidate, direction, gap);
        }
    }
    best
}

/// Of the four codes around `e`, the one that decodes nearest to `n`. The code nearest in the square
/// is not always nearest on the sphere, because the map shears its cells (Cigolle et al. 2014).
pub(crate) fn best_of_four(
    n: [Real; 3],
    e: [Real; 2],
    channel: Channel,
    direction_of: impl Fn([Real; 2]) -> [Real; 3],
) -> [Real; 2] {
    let [[left, right], [low, high]] = e.map(|value| codes_around(value, channel));
    nearest(n, [[left, low], [right, low], [left, high], [right, high]], direction_of)
}

/// Two 12-bit codes in three bytes: the low bytes, and then both high nibbles.
pub(crate) fn into_bytes([x, y]: [u16; 2]) -> [u8; 3] {
    [x as u8, y as u8, (x >> 8 | y >> 8 << 4) as u8]
}

pub(crate) fn from_bytes([x, y, high]: [u8; 3]) -> [u16; 2] {
    [u16::from_le_bytes([x, high & 15]), u16::from_le_bytes([y, high >> 4])]
}
