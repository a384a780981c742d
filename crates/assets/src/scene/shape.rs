//! A sample of a mesh's triangles, with the normals that its file gives them.

use glam::{DVec3, Vec3};

use super::area_vector;

#[derive(Clone, Default)]
pub struct Shape(pub Vec<Facet>);

#[derive(Clone, Copy)]
pub struct Facet {
    pub seed: u64,
    /// From the first of them.
    pub corners: [Vec3; 3],
    /// Along the triangle's front, and as long as its area.
    pub area: DVec3,
    /// At each corner: the normal, or a morph target's offset from `base`.
    pub stored: [Vec3; 3],
    pub base: [Vec3; 3],
}

impl Shape {
    /// Enough for nine unknowns, and for a mean to a fraction of a degree.
    const FACETS: usize = 2000;

    /// Whether a triangle is in the sample of a surface that has `count` of them.
    pub fn samples(seed: u64, count: usize) -> bool {
        count <= Self::FACETS || seed < u64::MAX / count as u64 * Self::FACETS as u64
    }

    /// `normals` gives a triangle's `stored` and `base`.
    pub fn sampled(
        triangles: &[usize],
        corners: impl Fn(usize) -> [DVec3; 3],
        normals: impl Fn(usize) -> [[DVec3; 3]; 2],
    ) -> Self {
        let facet = |&triangle: &usize| {
            let corners = corners(triangle);
            let seed =
                Some(seed_of(corners)).filter(|&seed| Self::samples(seed, triangles.len()))?;
            let [stored, base] = normals(triangle).map(|normals| normals.map(DVec3::as_vec3));
            let area = area_vector(corners);
            let corners = corners.map(|corner| (corner - corners[0]).as_vec3());
            let is_usable = area.length().is_normal()
                && (0..3).all(|corner| (stored[corner] + base[corner]).length().is_normal());
            is_usable.then_some(Facet { seed, corners, area, stored, base })
        };
        Self(triangles.iter().filter_map(facet).collect())
    }
}

/// A random number that depends only on where a triangle is, so that no sample depends on the
/// order of the triangles or of their corners.
pub fn seed_of(corners: [DVec3; 3]) -> u64 {
    let mixed = |seed: u64, value: u64| fastrand::Rng::with_seed(seed ^ value).u64(..);
    let of_point = |point: DVec3| point.to_array().map(f64::to_bits).into_iter().fold(0, mixed);
    corners.map(of_point).into_iter().fold(0, u64::wrapping_add)
}
