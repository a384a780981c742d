//! The map between the octahedron and the square (Meyer et al. 2010), and the search over it.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles, dvec2};

use super::Format;

/// +1 for zero, of either sign. `signum` gives -1 for -0.0.
pub fn sgn(t: f64) -> f64 {
    if t >= 0.0 { 1.0 } else { -1.0 }
}

pub fn onto_octahedron(n: DVec3) -> DVec3 {
    n / n.abs().element_sum()
}

/// Mirrors a point of the square in the nearest edge of the diamond.
pub fn mirror(e: DVec2) -> DVec2 {
    (1.0 - e.yx().abs()) * e.map(sgn)
}

/// The height of the octahedron over a point of the square: negative outside the diamond.
pub fn height(e: DVec2) -> f64 {
    1.0 - e.abs().element_sum()
}

pub fn fold(p: DVec3) -> DVec2 {
    if p.z >= 0.0 { p.xy() } else { mirror(p.xy()) }
}

pub fn unfold(e: DVec2) -> DVec3 {
    unfold_by(e, mirror)
}

/// The unfold, with `lower` to mend the points outside the diamond.
pub fn unfold_by(e: DVec2, lower: fn(DVec2) -> DVec2) -> DVec3 {
    let z = height(e);
    if z >= 0.0 { e } else { lower(e) }.extend(z)
}

/// Of `candidates`, the one whose direction is nearest to `n`.
pub fn nearest<T: Copy + Default>(
    n: DVec3,
    candidates: impl IntoIterator<Item = T>,
    direction_of: impl Fn(T) -> DVec3,
) -> T {
    let (mut best, mut least) = (T::default(), f64::INFINITY);
    for candidate in candidates {
        let direction = direction_of(candidate);
        // The squared tangent of the angle, which keeps its digits and needs no square root.
        let along = direction.dot(n).max(f64::EPSILON);
        let miss = direction.cross(n).length_squared() / (along * along);
        // Of equals the first stays, whatever the last digits say.
        if miss < least * (1.0 - 1e-9) {
            (best, least) = (candidate, miss);
        }
    }
    best
}

/// Of the four codes around `e`, the one that decodes nearest to `n` (Cigolle et al. 2014).
pub fn best_of_four(n: DVec3, e: DVec2, format: &Format, decode: impl Fn(DVec3) -> DVec3) -> DVec3 {
    let ([left, right], [low, high]) = (format.neighbours(e.x), format.neighbours(e.y));
    let cell = [dvec2(left, low), dvec2(right, low), dvec2(left, high), dvec2(right, high)];
    nearest(n, cell.map(|corner| corner.extend(0.0)), decode)
}
