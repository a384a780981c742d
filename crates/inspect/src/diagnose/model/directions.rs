//! Which directions count as alike.

use glam::{DVec3, IVec3};

/// Cells about 12 degrees wide.
pub fn cell_of(n: DVec3) -> IVec3 {
    (5.0 * n).round().as_ivec3()
}

/// How many of the normals lie at least `separation` apart, counted up to 100.
pub fn count_directions(normals: impl IntoIterator<Item = DVec3>, separation: f64) -> usize {
    let mut distinct: Vec<DVec3> = Vec::new();
    for n in normals.into_iter().filter_map(DVec3::try_normalize) {
        if distinct.len() < 100 && distinct.iter().all(|it| it.distance(n) > separation) {
            distinct.push(n);
        }
    }
    distinct.len()
}

/// Unit vectors at right angles to `n`, evenly around it.
pub fn ring(n: DVec3, count: u32) -> impl Iterator<Item = DVec3> {
    let (across, up) = n.any_orthonormal_pair();
    let turn = glam::DVec2::from_angle(std::f64::consts::TAU / f64::from(count));
    std::iter::successors(Some(turn), move |way| Some(way.rotate(turn)))
        .take(count as usize)
        .map(move |way| across * way.x + up * way.y)
}
