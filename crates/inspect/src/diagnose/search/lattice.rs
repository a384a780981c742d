//! Finds the rotation of a correct codec whose normals were rotated back, as from view space to the world.
//!
//! Such normals are nearly the true ones, so only the grid that they lie on shows the rotation. Two
//! of them that are neighbours on it are exactly as far apart as few pairs of codes are.

use foldhash::HashSet;
use glam::{DMat3, DVec3};

use crate::diagnose::model::{Basis, Hypothesis, Layout, Observations, Path, rotation_between};

/// How well f32 components give the distance between two unit vectors.
const EXACT: f64 = 2.5e-7;
/// Finer grids have too many codes to go through, and too many pairs at each distance.
const MAX_BITS: u32 = 16;

/// Two different decoded normals that lie close together.
pub fn neighbours(layout: &Layout, data: &Observations) -> Option<[DVec3; 2]> {
    let mut known = HashSet::default();
    let decoded = data.samples.iter().take(20_000).map(|it| layout.vector(&data.texture, it.pixel));
    let seen = decoded.filter_map(DVec3::try_normalize);
    let normals: Vec<_> = seen.filter(|n| known.insert((n * 1e5).round().as_ivec3())).collect();
    // Nearer than this they are one code, or lie where codes crowd.
    let is_apart = |[a, b]: &[DVec3; 2]| a.distance(*b) > 3e-3;
    let pairs = normals.iter().take(40).flat_map(|&a| normals.iter().map(move |&b| [a, b]));
    pairs.filter(is_apart).min_by(|[a, b], [c, d]| a.distance(*b).total_cmp(&c.distance(*d)))
}

/// Every basis that puts both `neighbours`, and some other decoded normals, on this codec's grid.
pub fn bases(hypothesis: &Hypothesis, neighbours: [DVec3; 2], data: &Observations) -> Vec<Basis> {
    let format = hypothesis.codec.format;
    let has_few_codes = hypothesis.codec.encoding.is_some_and(|encoding| {
        encoding.channels == 2 && (encoding.bits)(format.bits[0]) <= MAX_BITS
    });
    if !has_few_codes || hypothesis.codec.quirks != Default::default() {
        return Vec::new();
    }
    let codec = hypothesis.codec.reference(Path::Correct);
    let points: Vec<_> = codec.code_points().collect();
    let (side, gap) = (points.len().isqrt(), neighbours[0].distance(neighbours[1]));
    let decoded =
        data.first(8).iter().map(|sample| hypothesis.layout.vector(&data.texture, sample.pixel));
    let others: Vec<_> = decoded.map(DVec3::normalize_or_zero).collect();
    let snapped = |n: DVec3| codec.load(codec.store(n));
    let is_on_grid = |n: DVec3| snapped(n).distance(n) < 4e-4;
    // Two normals that lie far apart fix a rotation far better than the neighbours do.
    let wide = others.iter().map(|&other| [others[0], other]);
    let wide = wide.min_by(|[a, b], [c, d]| a.dot(*b).abs().total_cmp(&c.dot(*d).abs()));
    let exact = |rotation: DMat3| {
        rotation_between(wide?, wide?.map(|n| snapped(rotation * n)), rotation.determinant() < 0.0)
    };

    let mut found = Vec::new();
    for (index, &point) in points.iter().enumerate() {
        let nearby =
            [1, side - 1, side, side + 1].into_iter().filter_map(|step| points.get(index + step));
        for &other in nearby.filter(|other| (other.distance(point) - gap).abs() < EXACT) {
            let rotations = [[point, other], [other, point]].into_iter().flat_map(|to| {
                [false, true].map(|mirrored| rotation_between(neighbours, to, mirrored))
            });
            let fitting = rotations
                .flatten()
                .filter(|rotation| others.iter().all(|n| is_on_grid(rotation * n)))
                .filter_map(exact);
            found.extend(
                fitting.map(|rotation| Basis { rotates_back: true, ..Basis::fitted(rotation) }),
            );
        }
    }
    found
}
