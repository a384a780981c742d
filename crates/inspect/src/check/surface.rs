//! Whether vertex normals fit the triangles that they are on.

use foldhash::HashSet;
use glam::{DMat3, DVec3, Vec3};

use super::{
    Cause, Defect, MeshRepair, Model, PlacedMesh, Results, Topology,
    fit::{CLOSE, Explanation, FAR, Facets},
    shells::Shells,
};
use crate::{
    catalogue::{
        angle_deg,
        axes::{axis_changes, spelt},
    },
    parallel,
    scene::{Facet, Shape},
};

/// Meshes that are judged as one surface: an object, however it is split into primitives.
struct Surface<'a> {
    meshes: Vec<&'a PlacedMesh<'a>>,
    sample: Facets,
    explanation: Option<Explanation>,
    is_whole_object: bool,
}

pub fn test(model: &Model, topology: &Topology, shells: &Shells, results: &mut Results) {
    let given: Vec<_> = model.meshes.iter().filter(|it| !it.mesh.lacks_normals).collect();
    let objects: Vec<_> = given.chunk_by(|a, b| a.object == b.object).collect();
    let surfaces = parallel::flat_map(&objects, |meshes| Surface::of_object(meshes));

    // A flat or coarse surface cannot name a matrix, but it can confirm the one that a larger surface names.
    let mut named: Vec<_> = surfaces.iter().filter_map(|it| Some((it, it.own_matrix()?))).collect();
    named.sort_by(|a, b| b.0.share().total_cmp(&a.0.share()));
    let objects_named: HashSet<_> = named.iter().map(|it| it.0.meshes[0].object).collect();
    let is_mostly_named = named.iter().map(|it| it.0.share()).sum::<f64>() > 0.5;
    named.truncate(8);
    // Bent normals can mimic a change of axes on one part of a surface.
    let described = |matrix: DMat3| match described(matrix) {
        (Cause::OtherAxes, axes)
            if !named.iter().any(|it| it.0.is_whole_object && it.1 == matrix) =>
        {
            (Cause::OtherAxesInPart, axes)
        }
        whole => whole,
    };
    // Likewise for normals that are shuffled, which a matrix can fit on a few triangles by chance.
    let shuffled = surfaces.iter().filter(|it| it.explanation == Some(Explanation::Shuffled));
    let is_mostly_shuffled =
        2 * shuffled.flat_map(|it| &it.meshes).map(|it| it.numbers().len()).sum::<usize>()
            > model.triangle_count();

    let mut loose = Vec::new();
    for surface in &surfaces {
        let (sample, own) = (&surface.sample, surface.own_matrix());
        let before = sample.error(DMat3::IDENTITY);
        let enough = own.map_or(0.6 * before, |own| sample.error(own) + 1.0);
        let fits = |&matrix: &DMat3| {
            before > 2.0 && sample.error(matrix) < enough && sample.confirms(matrix)
        };
        // Grass has normals that point up, and some change of axes would always turn those to its front.
        let may_borrow = || own.is_some() || !surface.is_foliage(shells);
        let borrowed = named.iter().map(|it| it.1).find(fits).filter(|_| may_borrow());
        let matrix = borrowed.or(own).filter(|_| !is_mostly_shuffled);
        let defects = |cause| {
            let figures = format!("{before:.0} degrees off on average");
            surface
                .meshes
                .iter()
                .map(move |it| Defect::on(it, it.indices(), cause).measured(figures.clone()))
        };
        if let Some(matrix) = matrix {
            let (cause, detail) = described(matrix);
            let repair = |_| MeshRepair::Transform { matrix, target: None };
            results
                .defects
                .extend(defects(cause).map(|it| it.detailed(&detail).repaired_by(repair)));
            continue;
        }
        let may_share_fault = is_mostly_named || objects_named.contains(&surface.meshes[0].object);
        if let Some((_, matrix)) = named.first().filter(|_| may_share_fault && before > CLOSE) {
            let (cause, detail) = described(*matrix);
            results.defects.extend(defects(cause).map(|it| it.detailed(&detail).into_remainder()));
        }
        if let Some(cause) = surface.unexplained(shells, is_mostly_shuffled) {
            results
                .defects
                .extend(defects(cause).map(|it| it.repaired_by(MeshRepair::ComputeNormals)));
            continue;
        }
        let off = sample.unsigned_error().max(sample.evenly().unsigned_error());
        loose.extend((off > CLOSE).then_some(off));
        for placed in &surface.meshes {
            results.defects.extend(morph_targets(placed, before).chain(blotches(placed, topology)));
        }
    }

    results.covered("vertex normals against the surface", given.len(), "mesh(es)");
    let targets = given.iter().map(|it| it.mesh.shapes.len().saturating_sub(1)).sum();
    results.covered("morph targets' normals", targets, "target(s)");
    if let Some(worst) = loose.iter().copied().reduce(f64::max) {
        results.untested.push(format!(
            "small faults in the normals of {} object(s), which lie up to {worst:.0} degrees off their triangles on average: coarse smooth meshes do, but so can one with a baked scale",
            loose.len()
        ));
    }
    if given.len() < model.meshes.len() {
        results.untested.push(format!(
            "the vertex normals of {} mesh(es), which have none: each engine computes its own",
            model.meshes.len() - given.len()
        ));
    }
}

impl<'a> Surface<'a> {
    /// If nothing explains the whole object, a primitive with an unmistakable fault is judged alone.
    fn of_object(meshes: &[&'a PlacedMesh<'a>]) -> Vec<Self> {
        let shapes: Vec<_> = meshes.iter().map(|placed| (*placed, stored_shape(placed))).collect();
        let surface = |parts: &[&(&'a PlacedMesh<'a>, Shape)]| {
            let count = parts.iter().map(|(placed, _)| placed.numbers().len()).sum();
            let sample = Facets::of(parts.iter().map(|(_, shape)| shape), count);
            Self {
                meshes: parts.iter().map(|it| it.0).collect(),
                explanation: sample.explanation(),
                is_whole_object: parts.len() == meshes.len(),
                sample,
            }
        };
        let whole = surface(&Vec::from_iter(&shapes));
        if meshes.len() == 1 || whole.explanation.is_some_and(|it| it != Explanation::PartialMatrix)
        {
            return vec![whole];
        }
        let (mut surfaces, mut rest) = (Vec::new(), Vec::new());
        for part in &shapes {
            let alone = surface(&[part]);
            match alone.explanation {
                Some(Explanation::Matrix(matrix)) if described(matrix).0 == Cause::OtherAxes => {
                    surfaces.push(alone)
                }
                Some(Explanation::Shuffled) if alone.sample.error(DMat3::IDENTITY) > 2.0 * FAR => {
                    surfaces.push(alone)
                }
                _ => rest.push(part),
            }
        }
        surfaces.extend((!rest.is_empty()).then(|| surface(&rest)));
        surfaces
    }

    fn share(&self) -> f64 {
        self.meshes.iter().map(|placed| placed.share).sum()
    }

    fn own_matrix(&self) -> Option<DMat3> {
        if let Some(Explanation::Matrix(matrix)) = self.explanation { Some(matrix) } else { None }
    }

    /// Whether it is open and drawn from both sides, or cut out.
    fn is_foliage(&self, shells: &Shells) -> bool {
        self.meshes.iter().flat_map(|placed| placed.triangles()).all(|triangle| {
            shells.of_triangle(triangle.number()).faces_inwards.is_none()
                && (triangle.material().two_sided || triangle.is_cut_out())
        })
    }

    /// The cause, if its normals are off in a way that no matrix mends.
    fn unexplained(&self, shells: &Shells, is_model_shuffled: bool) -> Option<Cause> {
        /// An open piece with fewer triangles is a card, such as a leaf or a strand of hair.
        const MIN_SOLID_TRIANGLES: usize = 50;
        let mostly = |is: &dyn Fn(bool, bool) -> bool| {
            let triangles = self.meshes.iter().flat_map(|placed| placed.triangles());
            let votes = triangles.map(|triangle| {
                let shell = shells.of_triangle(triangle.number());
                let is_open = shell.faces_inwards.is_none();
                let is_small = shell.triangles.len() < MIN_SOLID_TRIANGLES;
                if is(is_open && is_small, is_open && triangle.is_cut_out()) { 1 } else { -1 }
            });
            votes.sum::<i64>() > 0
        };
        let (error, unsigned) = (self.sample.error(DMat3::IDENTITY), self.sample.unsigned_error());
        let is_shuffled = self.explanation == Some(Explanation::Shuffled)
            || is_model_shuffled && error > 2.0 * CLOSE;
        let is_very_far = error > 50.0 && unsigned > FAR;
        if is_shuffled && !mostly(&|is_small, is_cut_out| is_small && is_cut_out) {
            Some(Cause::ShuffledNormals)
        } else if unsigned <= FAR && (error <= FAR || unsigned <= 3.0 * CLOSE) {
            None
        } else if (is_very_far || self.explanation.is_some())
            && !mostly(&|is_small, is_cut_out| is_small || is_cut_out)
        {
            Some(Cause::FarOnSolid)
        } else {
            Some(Cause::FarOnCards)
        }
    }
}

fn stored_shape(placed: &PlacedMesh) -> Shape {
    placed.mesh.shapes.first().cloned().unwrap_or_else(|| {
        let normals = |index| [placed.triangle(index).normals(), [DVec3::ZERO; 3]];
        Shape::sampled(&placed.indices(), |index| placed.triangle(index).corners(), normals)
    })
}

fn morph_targets(placed: &PlacedMesh, at_rest: f64) -> impl Iterator<Item = Defect> {
    let judge = move |(target, shape): (usize, &Shape)| {
        let sample = Facets::of([shape].into_iter(), 0);
        let before = sample.error(DMat3::IDENTITY);
        if shape.0.len() < 8 || before < at_rest + 2.0 * CLOSE {
            return None;
        }
        let fits = |after: f64| after < 0.4 * before && after < at_rest + CLOSE;
        let [fitted, held_out] = sample.halves();
        let matrix = fitted.best_axes();
        let as_whole =
            Facets(shape.0.iter().map(|it| Facet { base: [Vec3::ZERO; 3], ..*it }).collect());
        let defect = |cause| {
            Defect::on(placed, placed.indices(), cause)
                .measured(format!("target {target} is {before:.0} degrees off"))
        };
        Some(if shape.0.iter().all(|it| it.stored == [Vec3::ZERO; 3]) {
            defect(Cause::MorphWithoutNormals)
        } else if fits(sample.error(matrix)) && held_out.confirms(matrix) {
            let repair = |_| MeshRepair::Transform { matrix, target: Some(target) };
            defect(Cause::MorphInOtherAxes).detailed(&described(matrix).1).repaired_by(repair)
        } else if fits(as_whole.error(DMat3::IDENTITY)) {
            defect(Cause::MorphWithWholeNormals)
        } else if before > at_rest + FAR {
            defect(Cause::MorphFarFromSurface)
        } else {
            return None;
        })
    };
    placed.mesh.shapes.iter().skip(1).enumerate().filter_map(judge)
}

/// Where all the faces at a point agree, its normal has only one right value. Bent normals leave
/// it gradually, and a blotch leaves it between one corner of a triangle and the next.
fn blotches(placed: &PlacedMesh, topology: &Topology) -> Option<Defect> {
    /// The cosine of 8 degrees: how far the faces at a smooth point may spread.
    const SMOOTH: f64 = 0.99;
    let points = placed.mesh.points();
    let point = |vertex: u32| points[vertex as usize] as usize;
    // The sum of the faces' normals, and their count, which a border makes infinite.
    let mut faces = vec![(DVec3::ZERO, 0.0); points.len()];
    for triangle in placed.triangles() {
        let front = triangle.front();
        for (edge, vertex) in (3 * triangle.number()..).zip(triangle.vertices()) {
            let is_inner =
                topology.twin(edge).is_some_and(|it| placed.numbers().contains(&(it / 3)));
            let (sum, count) = &mut faces[point(vertex)];
            (*sum, *count) = (*sum + front, *count + if is_inner { 1.0 } else { f64::INFINITY });
        }
    }
    let offsets = Vec::from_iter((0..).zip(&placed.mesh.vertices).map(|(index, vertex)| {
        let (sum, count) = faces[point(index)];
        let is_smooth = sum.length() > SMOOTH * count;
        if is_smooth { angle_deg(sum, vertex.normal.as_dvec3()) } else { f64::NAN }
    }));
    let mut triangles = placed.indices();
    triangles.retain(|&index| {
        let offsets = placed.triangle(index).vertices().map(|vertex| offsets[vertex as usize]);
        offsets.iter().any(|it| *it < CLOSE)
            && offsets.iter().any(|it| (4.0 * CLOSE..120.0).contains(it))
    });
    (placed.fraction(&triangles) > 0.1).then(|| {
        Defect::on(placed, triangles, Cause::BlotchyNormals)
            .repaired_by(|_| MeshRepair::ComputeNormals(placed.indices()))
    })
}

/// The cause that a matrix stands for, and the matrix in words.
fn described(matrix: DMat3) -> (Cause, String) {
    let rows = [0, 1, 2].map(|row| matrix.row(row));
    let scale = DVec3::new(rows[0].x, rows[1].y, rows[2].z);
    let triple = |it: DVec3| format!("({:.2}, {:.2}, {:.2})", it.x, it.y, it.z);
    if axis_changes().any(|it| it == matrix) {
        (Cause::OtherAxes, spelt(matrix))
    } else if scale.min_element() > 0.0
        && matrix.abs_diff_eq(DMat3::from_diagonal(scale), 0.1 * scale.max_element())
    {
        (Cause::OtherTransform, format!("scaled by {}", triple(scale / scale.max_element())))
    } else {
        (
            Cause::OtherTransform,
            format!("multiplied by the matrix with the rows {}", rows.map(triple).join(", ")),
        )
    }
}
