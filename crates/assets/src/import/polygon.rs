//! Polygons to triangles.

use anyhow::{Result, ensure};
use glam::DVec3;

use crate::{io::limits, scene::area_vector};

/// Emits triangles of corner numbers, wound as the polygon is: a fan if that covers it, else clipped ears.
pub fn triangulate(
    corners: usize,
    point: impl Fn(usize) -> DVec3,
    emit: impl FnMut([usize; 3]),
) -> Result<()> {
    let fan = (2..corners).map(|last| [0, last - 1, last]);
    let area = |triangle: [usize; 3]| area_vector(triangle.map(&point));
    if corners == 3 {
        fan.for_each(emit);
        return Ok(());
    }
    let whole: DVec3 = fan.clone().map(area).sum();
    let is_forwards = |triangle| area(triangle).dot(whole) >= 0.0;
    if !whole.is_finite() || fan.clone().all(is_forwards) {
        fan.for_each(emit);
        return Ok(());
    }
    ensure!(
        corners <= limits::CONCAVE_CORNERS,
        "this concave face has {corners} corners, past the limit of {}; export it as triangles",
        limits::CONCAVE_CORNERS
    );
    let (across, up) = whole.normalize_or(DVec3::Z).any_orthonormal_pair();
    let flat =
        (0..corners).map(|corner| [across, up].map(|axis| axis.dot(point(corner) - point(0))));
    let mut ears: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    let wound =
        |&[a, b, c]: &[usize; 3]| if is_forwards([a, b, c]) { [a, b, c] } else { [a, c, b] };
    ears.as_chunks().0.iter().map(wound).for_each(emit);
    Ok(())
}
