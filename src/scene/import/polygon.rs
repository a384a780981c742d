//! Polygons to triangles.

use glam::DVec3;

use crate::scene::mesh::area_vector;

/// Emits triangles of corner numbers, wound as the polygon is: a fan if that covers it, else clipped ears.
pub fn triangulate(corners: usize, point: impl Fn(usize) -> DVec3, emit: impl FnMut([usize; 3])) {
    let fan = (2..corners).map(|last| [0, last - 1, last]);
    if corners == 3 {
        return fan.for_each(emit);
    }
    let area = |triangle: [usize; 3]| area_vector(triangle.map(&point));
    let whole: DVec3 = fan.clone().map(area).sum();
    let is_forwards = |triangle| area(triangle).dot(whole) >= 0.0;
    if !whole.is_finite() || fan.clone().all(is_forwards) {
        return fan.for_each(emit);
    }
    let (across, up) = whole.normalize_or(DVec3::Z).any_orthonormal_pair();
    let flat =
        (0..corners).map(|corner| [across, up].map(|axis| axis.dot(point(corner) - point(0))));
    let mut ears: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    let wound =
        |&[a, b, c]: &[usize; 3]| if is_forwards([a, b, c]) { [a, b, c] } else { [a, c, b] };
    ears.as_chunks().0.iter().map(wound).for_each(emit);
}
