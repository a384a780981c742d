//! Smoothing that does not suit an edge: hard ones smoothed, and gentle ones left hard.

use super::{
    Cause, Defect, Model, PlacedMesh, Results, Topology, Triangle, shells::Shells, topology::next,
};
use crate::{catalogue::angle_deg, parallel};

/// Between two faces, in degrees. Modelling tools split normals from 30 to 60.
const GENTLE: std::ops::Range<f64> = 2.0..30.0;
const HARD: f64 = 75.0;
/// How far a corner's normal tilts from its face once a hard edge shows as a smear.
const SMEARED: f64 = 35.0;

/// An edge between two triangles of one object.
struct Crease<'a> {
    /// Each triangle, and which of its edges this is.
    sides: [(Triangle<'a>, usize); 2],
    angle: f64,
    /// Whether the two share their normals along it.
    is_smooth: bool,
}

pub fn test(
    model: &Model,
    topology: &Topology,
    shells: &Shells,
    meshes: &[&PlacedMesh],
    results: &mut Results,
) {
    let objects: Vec<_> = meshes.chunk_by(|a, b| a.object == b.object).collect();
    // Each object's smoothed and faceted triangles, with their fraction of its area.
    let found = parallel::map(&objects, |object| {
        let creases = || {
            let pairs =
                object.iter().flat_map(|placed| placed.numbers()).flat_map(|it| topology.pairs(it));
            pairs.filter_map(|pair| Crease::of(model, pair))
        };
        [smoothed(creases(), shells), faceted(creases())].map(|mut triangles| {
            triangles.sort_unstable();
            triangles.dedup();
            let share = model.share(triangles.iter().copied());
            (triangles, share, share / object.iter().map(|placed| placed.share).sum::<f64>())
        })
    });
    let plainly_smoothed: f64 = found.iter().filter(|it| it[0].2 > 0.25).map(|it| it[0].1).sum();
    let smoothed =
        if plainly_smoothed >= 0.15 { Cause::SmoothedEdges } else { Cause::FewSmoothedEdges };
    for (found, (cause, min_fraction)) in found
        .into_iter()
        .flat_map(|it| it.into_iter().zip([(smoothed, 0.05), (Cause::Faceted, 0.2)]))
    {
        let (triangles, _, fraction) = found;
        for (placed, indices) in
            model.by_mesh(triangles).into_iter().filter(|_| fraction > min_fraction)
        {
            let mean = indices.iter().flat_map(|&it| tilts(placed.triangle(it))).sum::<f64>()
                / (3 * indices.len()) as f64;
            let figures = (cause != Cause::Faceted)
                .then(|| format!("they tilt {mean:.0} degrees from their faces"));
            results
                .defects
                .push(Defect::on(placed, indices, cause).measured(figures.unwrap_or_default()));
        }
    }
    results.covered("hard and smooth edges", meshes.len(), "mesh(es)");
    results.untested.extend((!meshes.is_empty()).then(|| {
        "whether each hard edge was meant: normals that were computed for each UV island or material leave creases along the seams".into()
    }));
    if meshes.iter().any(|placed| !placed.mapped().is_empty()) {
        results.untested.push("whether the normal maps were baked for this smoothing, which only the high-poly model can say".into());
    }
}

impl<'a> Crease<'a> {
    fn of(model: &'a Model, edges: [usize; 2]) -> Option<Self> {
        let sides @ [(own, edge), (other, twin)] = edges.map(|it| (model.triangle(it / 3), it % 3));
        let is_shared = |a: usize, b: usize| own.normals()[a].dot(other.normals()[b]) > 0.9999;
        (own.placed.object == other.placed.object).then(|| Self {
            sides,
            angle: angle_deg(own.front(), other.front()),
            is_smooth: is_shared(edge, next(twin)) && is_shared(next(edge), twin),
        })
    }
}

fn tilts(triangle: Triangle) -> [f64; 3] {
    triangle.normals().map(|normal| angle_deg(normal, triangle.front()))
}

fn smoothed<'a>(creases: impl Iterator<Item = Crease<'a>>, shells: &Shells) -> Vec<usize> {
    let is_smeared = |&(triangle, edge): &(Triangle, usize)| {
        // A wire or a strand of few sides is smoothed to look round, and so is a folded leaf.
        let length_squared =
            triangle.corners()[edge].distance_squared(triangle.corners()[next(edge)]);
        let is_broad = triangle.placed.mesh.area_of(triangle.index) > 0.04 * length_squared;
        let is_leaf =
            triangle.is_cut_out() && shells.of_triangle(triangle.number()).faces_inwards.is_none();
        is_broad
            && !is_leaf
            && triangle.material().normal_map.is_none()
            && [edge, next(edge)].iter().all(|&at| (SMEARED..90.0).contains(&tilts(triangle)[at]))
    };
    let hard = creases.filter(|crease| crease.angle >= HARD && crease.is_smooth);
    hard.flat_map(|crease| crease.sides).filter(is_smeared).map(|side| side.0.number()).collect()
}

fn faceted<'a>(creases: impl Iterator<Item = Crease<'a>>) -> Vec<usize> {
    const MIN_EDGES: usize = 24;
    let (mut gentle, mut triangles) = (0, Vec::new());
    for Crease { sides, is_smooth, .. } in creases.filter(|crease| GENTLE.contains(&crease.angle)) {
        // A quad that is not flat has one normal for its two triangles.
        let is_flat =
            |side: &(Triangle, _)| side.0.normals().windows(2).all(|it| it[0].dot(it[1]) > 0.9999);
        gentle += usize::from(!is_smooth || !sides.iter().all(is_flat));
        triangles.extend(sides.iter().filter(|_| !is_smooth).map(|side| side.0.number()));
    }
    let is_faceted = gentle >= MIN_EDGES && 10 * triangles.len() / 2 >= 9 * gentle;
    if is_faceted { triangles } else { Vec::new() }
}
