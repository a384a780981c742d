//! Whether vertex normals fit the triangles that they are on, and the matrix that would make them.

use std::borrow::Cow;

use glam::{DMat3, DVec3, Vec3};

use super::{Flaw, MeshCure, MeshInstance, Severity, Subject, Survey};
use crate::{
    catalogue::angle_deg,
    parallel,
    scene::{Facet, Shape, area_vector},
};

const KIND: &str = "normals-off-surface";
/// In degrees. Smooth meshes of real models lie within it.
const CLOSE: f64 = 5.0;
/// Further than a smoothed cube's normals lie, which is 25 degrees.
const FAR: f64 = 30.0;

pub fn test(subjects: &[Subject], survey: &mut Survey) {
    let given: Vec<_> = subjects.iter().filter(|(it, _)| !it.mesh.lacks_normals).collect();
    let shapes = parallel::map(&given, |(instance, _)| stored_shape(instance));
    let own_fits = parallel::map(&shapes, |shape| shape.fitting_matrix());

    // A flat or coarse mesh cannot name a matrix, but it can share the one that a larger mesh names.
    let mut named: Vec<_> =
        given.iter().zip(&own_fits).filter_map(|(it, fit)| Some((it.0.weight, (*fit)?))).collect();
    named.sort_by(|a, b| b.0.total_cmp(&a.0));
    named.truncate(8);
    // Likewise for normals that are shuffled, which a matrix can fit on a few triangles by chance.
    let shuffled = parallel::map(&Vec::from_iter(shapes.iter().zip(&own_fits)), |(shape, fit)| {
        fit.is_none() && shape.is_scrambled()
    });
    let votes = given
        .iter()
        .zip(&shuffled)
        .map(|(it, &is)| it.0.mesh.triangles.len() as i64 * if is { 1 } else { -1 });
    let is_mostly_shuffled = votes.sum::<i64>() > 0;
    let mut loose = Vec::new();
    for (index, (instance, topology)) in given.iter().enumerate() {
        let (shape, own) = (&shapes[index], own_fits[index]);
        let before = shape.error(DMat3::IDENTITY);
        let enough = own.map_or(0.6 * before, |own| shape.error(own) + 1.0);
        let shared =
            named.iter().map(|it| it.1).find(|it| before > 2.0 && shape.error(*it) < enough);
        let on_all =
            |severity, text: &str| Flaw::on(instance, instance.triangles(), KIND, severity, text);
        let flaw = match shared.or(own).filter(|_| !is_mostly_shuffled) {
            Some(matrix) => on_all(Severity::Error, &explained(matrix, "normals"))
                .map(|it| it.cured_by(|_| MeshCure::Transform { matrix, target: None })),
            None if (shuffled[index] || is_mostly_shuffled && before > 2.0 * CLOSE)
                && !instance.is_foliage(0) =>
            {
                on_all(
                    Severity::Error,
                    "have normals that fit the surface no better than if they were shuffled. They belong to other vertices: check the exporter's indices and strides, or compute them again.",
                )
            }
            None if shape.unsigned_error() > FAR
                || before > FAR && shape.unsigned_error() > 3.0 * CLOSE =>
            {
                let largest = topology.pieces().iter().map(Vec::len).max().unwrap_or(0);
                let is_solid =
                    largest >= 50.max(instance.mesh.triangles.len() / 2) && !instance.is_foliage(0);
                match is_solid && before > 50.0 && shape.unsigned_error() > FAR {
                    true => on_all(
                        Severity::Warning,
                        "have normals far from the surface, and no change of axes or scale explains it. Compute them again.",
                    ),
                    false => on_all(
                        Severity::Note,
                        "have normals far from the surface, and no change of axes or scale explains it. Foliage, hair and toon shading bend them so on purpose; otherwise compute them again.",
                    ),
                }
            }
            None => {
                let off = shape.unsigned_error().max(shape.evenly().unsigned_error());
                loose.extend((off > CLOSE).then_some(off));
                survey.flaws.extend(morph_targets(instance, before));
                None
            }
        };
        survey
            .flaws
            .extend(flaw.map(|it| it.measured(format!("{before:.0} degrees off on average"))));
    }

    survey.covered("vertex normals against the surface", given.len(), "mesh(es)");
    let targets = given.iter().map(|(it, _)| it.mesh.shapes.len().saturating_sub(1)).sum();
    survey.covered("morph targets' normals", targets, "target(s)");
    if let Some(worst) = loose.iter().copied().reduce(f64::max) {
        survey.untested.push(format!(
            "small faults in the normals of {} mesh(es), which lie up to {worst:.0} degrees off their triangles on average: coarse smooth meshes do, but so can one with a baked scale",
            loose.len()
        ));
    }
    if given.len() < subjects.len() {
        survey.untested.push(format!(
            "the vertex normals of {} mesh(es), which have none: each engine computes its own",
            subjects.len() - given.len()
        ));
    }
}

fn stored_shape<'a>(instance: &MeshInstance<'a>) -> Cow<'a, Shape> {
    let mesh = instance.mesh;
    let facet = |triangle| Facet {
        area: area_vector(mesh.corners(&mesh.triangles[triangle])),
        triangle,
        stored: instance.normals(triangle).map(DVec3::as_vec3),
        base: [Vec3::ZERO; 3],
    };
    mesh.shapes
        .first()
        .map_or_else(|| Cow::Owned(Shape::sampled(&instance.triangles(), facet)), Cow::Borrowed)
}

fn morph_targets(instance: &MeshInstance, at_rest: f64) -> Vec<Flaw> {
    let judge = |(target, shape): (usize, &Shape)| {
        let before = shape.error(DMat3::IDENTITY);
        if shape.0.len() < 8 || before < at_rest + 2.0 * CLOSE {
            return None;
        }
        let fits = |after: f64| after < 0.4 * before && after < at_rest + CLOSE;
        let best =
            changes_of_axes().map(|it| (shape.error(it), it)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let as_whole =
            Shape(shape.0.iter().map(|it| Facet { base: [Vec3::ZERO; 3], ..*it }).collect());
        let triangles = shape.0.iter().map(|it| it.triangle).collect();
        let flaw = |severity, text: &str| {
            let flaw = Flaw::at(&instance.mesh.name, KIND, severity, text);
            Flaw { part: Some((instance.index, triangles)), ..flaw }
                .measured(format!("target {target} is {before:.0} degrees off"))
        };
        Some(if shape.0.iter().all(|it| it.stored == [Vec3::ZERO; 3]) {
            flaw(
                Severity::Note,
                "Morph targets turn the surface and leave its normals as they were. If that shows, export the targets' normals too.",
            )
        } else if fits(best.0) {
            flaw(
                Severity::Error,
                &format!("Morph targets {}", explained(best.1, "offsets of normals")),
            )
            .cured_by(|_| MeshCure::Transform { matrix: best.1, target: Some(target) })
        } else if fits(as_whole.error(DMat3::IDENTITY)) {
            flaw(
                Severity::Error,
                "Morph targets hold whole normals, where glTF wants their offsets. Subtract the mesh's own.",
            )
        } else if before > at_rest + FAR {
            flaw(
                Severity::Note,
                "Morph targets have normals far from their surface, and no change of axes explains it. Unless they fold the mesh away, export them again.",
            )
        } else {
            return None;
        })
    };
    instance.mesh.shapes.iter().skip(1).enumerate().filter_map(judge).collect()
}

impl Facet {
    fn normals(&self, matrix: DMat3) -> [DVec3; 3] {
        [0, 1, 2].map(|at| {
            (self.base[at].as_dvec3() + matrix * self.stored[at].as_dvec3()).normalize_or_zero()
        })
    }

    fn normal(&self, matrix: DMat3) -> DVec3 {
        self.normals(matrix)
            .into_iter()
            .sum::<DVec3>()
            .normalize_or(self.area.normalize().any_orthonormal_vector())
    }
}

impl Shape {
    /// Weighted by area.
    fn mean(&self, of: impl Fn(usize, &Facet) -> f64) -> f64 {
        let weighted =
            self.0.iter().enumerate().map(|(index, it)| it.area.length() * of(index, it));
        weighted.sum::<f64>()
            / self.0.iter().map(|it| it.area.length()).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// With all facets weighted alike, so that a few large ones do not outvote the many.
    fn evenly(&self) -> Self {
        Self(self.0.iter().map(|it| Facet { area: it.area.normalize(), ..*it }).collect())
    }

    /// The mean angle between a triangle and its normals, once they are multiplied.
    fn error(&self, matrix: DMat3) -> f64 {
        self.mean(|_, it| angle_deg(it.area, it.normal(matrix)))
    }

    /// As if each triangle were wound the way that its normals point.
    fn unsigned_error(&self) -> f64 {
        self.mean(|_, it| 90.0 - (90.0 - angle_deg(it.area, it.normal(DMat3::IDENTITY))).abs())
    }

    /// Some other facet, for each.
    fn stranger(&self, index: usize) -> &Facet {
        &self.0[fastrand::Rng::with_seed(index as u64).usize(..self.0.len())]
    }

    /// The error if each triangle had another's normals.
    fn error_by_chance(&self, matrix: DMat3) -> f64 {
        self.mean(|index, it| angle_deg(it.area, self.stranger(index).normal(matrix)))
    }

    fn is_scrambled(&self) -> bool {
        let corner = |it: &Facet, at: usize| it.stored[at].as_dvec3();
        let within = self.mean(|_, it| {
            angle_deg(corner(it, 0), corner(it, 1))
                .midpoint(angle_deg(corner(it, 1), corner(it, 2)))
        });
        let between =
            self.mean(|index, it| angle_deg(corner(it, 0), corner(self.stranger(index), 1)));
        let error = self.error(DMat3::IDENTITY);
        self.0.len() >= 12
            && error > 2.0 * CLOSE
            && error > 0.7 * self.error_by_chance(DMat3::IDENTITY)
            && within > (0.6 * between).max(2.0 * CLOSE)
    }

    /// A change of axes or, failing that, any matrix, which takes most of the error away.
    fn fitting_matrix(&self) -> Option<DMat3> {
        let before = self.error(DMat3::IDENTITY);
        if before < CLOSE {
            return None;
        }
        let evenly = self.evenly();
        let fits = |matrix: DMat3, left: f64| {
            let after = self.error(matrix);
            after < left * before
                && after < FAR - CLOSE
                && after < 0.6 * self.error_by_chance(matrix)
                && evenly.error(matrix) < 0.8 * evenly.error(DMat3::IDENTITY)
        };
        // Its eigenvalues say in how many directions the triangles face.
        let spread = self.moment(|it| [it.area.normalize(); 2]);
        let trace = |it: DMat3| it.x_axis.x + it.y_axis.y + it.z_axis.z;
        let (faces_two_ways, faces_three_ways) =
            (1.0 - trace(spread * spread) > 0.01, spread.determinant() > 1e-4);

        let agreement = self.moment(|it| [it.normal(DMat3::IDENTITY), it.area.normalize()]);
        let axes = changes_of_axes()
            .max_by(|a, b| trace(*a * agreement).total_cmp(&trace(*b * agreement)))?;
        // Negated normals have a test of their own.
        if !faces_two_ways || self.error(-DMat3::IDENTITY) < self.error(axes) + 1.0 {
            return None;
        }
        let any = faces_three_ways.then(|| self.least_squares(axes)).filter(|it| it.is_finite());
        let any = any.filter(|it| fits(*it, 0.4) && self.error(*it) < CLOSE.max(0.2 * before));
        match any {
            Some(any) if self.error(any) < (0.4 * self.error(axes)).min(self.error(axes) - 4.0) => {
                Some(any)
            }
            _ => (before > 2.0 * CLOSE && fits(axes, 0.5)).then_some(axes),
        }
    }

    /// The weighted mean of a bᵀ.
    fn moment(&self, pair: impl Fn(&Facet) -> [DVec3; 2]) -> DMat3 {
        let (mut sum, mut whole) = (DMat3::ZERO, 0.0);
        for facet in &self.0 {
            let ([a, b], area) = (pair(facet), facet.area.length());
            (sum, whole) = (sum + DMat3::from_cols(a * b.x, a * b.y, a * b.z) * area, whole + area);
        }
        sum / whole
    }

    /// Only directions count, so each round aims at the lengths that the last one gave.
    fn least_squares(&self, mut matrix: DMat3) -> DMat3 {
        let normal = |it: &Facet| {
            it.stored.map(Vec3::as_dvec3).into_iter().sum::<DVec3>().normalize_or_zero()
        };
        let inverse = self.moment(|it| [normal(it); 2]).inverse();
        for _ in 0..40 {
            matrix = self
                .moment(|it| [it.area.normalize() * (matrix * normal(it)).length(), normal(it)])
                * inverse;
            matrix /= matrix.determinant().abs().cbrt();
        }
        matrix
    }
}

/// All 48 ways to exchange and negate the axes.
fn changes_of_axes() -> impl Iterator<Item = DMat3> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    (0..48).map(move |number: usize| {
        let sign = |axis: usize| if number >> axis & 1 == 1 { -1.0 } else { 1.0 };
        let [x, y, z] = [0, 1, 2].map(|axis| sign(axis) * DVec3::AXES[orders[number / 8][axis]]);
        DMat3::from_cols(x, y, z)
    })
}

fn explained(matrix: DMat3, what: &str) -> String {
    let rows = [0, 1, 2].map(|row| matrix.row(row));
    let scale = DVec3::new(rows[0].x, rows[1].y, rows[2].z);
    let triple = |it: DVec3| format!("({:.2}, {:.2}, {:.2})", it.x, it.y, it.z);
    if changes_of_axes().any(|it| it == matrix) {
        let source = |row: DVec3| {
            let axis = row.abs().max_position();
            format!("{}{}", if row[axis] < 0.0 { "-" } else { "" }, ["x", "y", "z"][axis])
        };
        format!(
            "have {what} in other axes than the positions: they fit the surface as ({}). Convert normals with the same matrix as positions.",
            rows.map(source).join(", ")
        )
    } else if scale.min_element() > 0.0
        && matrix.abs_diff_eq(DMat3::from_diagonal(scale), 0.1 * scale.max_element())
    {
        format!(
            "have {what} that fit the surface once scaled by {}. A scale was applied to the positions or to the normals alone: normals need its inverse.",
            triple(scale / scale.max_element())
        )
    } else {
        format!(
            "have {what} that fit the surface once multiplied by the matrix with the rows {}. A transform was applied to the positions or to the normals alone: normals need its inverse transpose.",
            rows.map(triple).join(", ")
        )
    }
}
