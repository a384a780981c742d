//! How well a sample of normals fits its triangles, and the matrix that would make it fit.

use glam::{DMat3, DVec3, Vec3};

use crate::{
    catalogue::{angle_deg, axes::axis_changes},
    scene::{Facet, Shape},
};

/// In degrees. Smooth meshes of real models lie within it.
pub const CLOSE: f64 = 5.0;
/// Further than a smoothed cube's normals lie, which is 25 degrees.
pub const FAR: f64 = 30.0;

pub struct Facets(pub Vec<Facet>);

/// What explains normals that lie off their surface.
#[derive(Clone, Copy, PartialEq)]
pub enum Explanation {
    /// It was fitted to half of the triangles, and the other half confirms it.
    Matrix(DMat3),
    /// A matrix takes most of the error away, and leaves or makes some triangles wrong.
    PartialMatrix,
    Shuffled,
}

fn corner_normals(facet: &Facet, matrix: DMat3) -> [DVec3; 3] {
    [0, 1, 2].map(|at| {
        (facet.base[at].as_dvec3() + matrix * facet.stored[at].as_dvec3()).normalize_or_zero()
    })
}

fn normal(facet: &Facet, matrix: DMat3) -> DVec3 {
    let sum: DVec3 = corner_normals(facet, matrix).into_iter().sum();
    sum.normalize_or(facet.area.normalize().any_orthonormal_vector())
}

fn angle(facet: &Facet, matrix: DMat3) -> f64 {
    angle_deg(facet.area, normal(facet, matrix))
}

fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

impl Facets {
    /// The shapes of meshes that have `count` triangles in all. The facets are sorted by the way
    /// that they face, so that the file's order does not matter.
    pub fn of<'a>(shapes: impl Iterator<Item = &'a Shape>, count: usize) -> Self {
        let facets = shapes.flat_map(|shape| &shape.0).filter(|it| Shape::samples(it.seed, count));
        let mut facets: Vec<_> = facets.copied().collect();
        let rounded = |direction: DVec3| (1000.0 * direction).round().as_ivec3().to_array();
        facets.sort_by_cached_key(|facet| {
            (rounded(facet.area.normalize()), rounded(normal(facet, DMat3::IDENTITY)), facet.seed)
        });
        Self(facets)
    }

    /// Weighted by area.
    fn mean(&self, of: impl Fn(&Facet) -> f64) -> f64 {
        self.0.iter().map(|it| it.area.length() * of(it)).sum::<f64>()
            / self.0.iter().map(|it| it.area.length()).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// With all facets weighted alike, so that a few large ones do not outvote the many.
    pub fn evenly(&self) -> Self {
        Self(self.0.iter().map(|it| Facet { area: it.area.normalize(), ..*it }).collect())
    }

    /// The fraction of the facets that are so, by area or by count, whichever is more.
    fn fraction(&self, is: impl Fn(&Facet) -> bool) -> f64 {
        let by_count = self.0.iter().filter(|it| is(it)).count() as f64 / self.0.len() as f64;
        self.mean(|facet| f64::from(is(facet))).max(by_count)
    }

    /// The mean angle between a triangle and its normals, once they are multiplied.
    pub fn error(&self, matrix: DMat3) -> f64 {
        self.mean(|facet| angle(facet, matrix))
    }

    /// As if each triangle were wound the way that its normals point.
    pub fn unsigned_error(&self) -> f64 {
        self.mean(|facet| 90.0 - (90.0 - angle(facet, DMat3::IDENTITY)).abs())
    }

    /// The error if each triangle had another's normals.
    fn error_by_chance(&self, matrix: DMat3) -> f64 {
        let others = self.0.iter().step_by(self.0.len().div_ceil(32));
        let others: Vec<_> = others.map(|other| normal(other, matrix)).collect();
        self.mean(|it| others.iter().map(|&other| angle_deg(it.area, other)).sum::<f64>())
            / others.len() as f64
    }

    /// Each has its share of every direction.
    pub fn halves(&self) -> [Self; 2] {
        [0, 1].map(|first| Self(self.0.iter().skip(first).step_by(2).copied().collect()))
    }

    pub fn explanation(&self) -> Option<Explanation> {
        if self.0.len() < 4 || self.error(DMat3::IDENTITY) < CLOSE {
            return None;
        }
        let [fitted, held_out] = self.halves();
        match fitted.fitting_matrix() {
            // Once it is confirmed, all the triangles give it more exactly.
            Some(matrix) if held_out.confirms(matrix) && self.confirms(matrix) => {
                Some(Explanation::Matrix(
                    self.fitting_matrix().filter(|it| self.confirms(*it)).unwrap_or(matrix),
                ))
            }
            _ if self.is_shuffled() => Some(Explanation::Shuffled),
            _ => self.fitting_matrix().map(|_| Explanation::PartialMatrix),
        }
    }

    /// Whether the matrix brings nearly all of the normals to the surface, and takes next to none off it.
    pub fn confirms(&self, matrix: DMat3) -> bool {
        let is_better = |sample: &Self| sample.error(matrix) < 0.8 * sample.error(DMat3::IDENTITY);
        let is_spoiled = |it: &Facet| angle(it, DMat3::IDENTITY) < CLOSE && angle(it, matrix) > FAR;
        is_better(self)
            && is_better(&self.evenly())
            && self.fraction(|facet| angle(facet, matrix) > 1.5 * FAR) < 0.15
            && self.fraction(is_spoiled) < 0.02
    }

    /// Shuffled normals differ within a triangle as much as over the whole mesh, and follow neither
    /// the way that the triangle faces nor the places of its corners.
    fn is_shuffled(&self) -> bool {
        /// Chance gives about 1 over the root of the count, which is 0.29 for a cube.
        const MAX_CORRELATION: f64 = 0.4;
        let correlation = |pairs: Vec<[DVec3; 2]>| {
            let mean =
                |side: usize| pairs.iter().map(|it| it[side]).sum::<DVec3>() / pairs.len() as f64;
            let means = [mean(0), mean(1)];
            let covariance = |a: usize, b: usize| {
                pairs.iter().map(|it| (it[a] - means[a]).dot(it[b] - means[b])).sum::<f64>()
            };
            (covariance(0, 1) / (covariance(0, 0) * covariance(1, 1)).sqrt()).abs()
        };
        let over_edges = |pair: fn(&Facet, [DVec3; 3], usize, usize) -> [DVec3; 2]| {
            let edges = self.0.iter().flat_map(|facet| {
                [(0, 1), (1, 2), (2, 0)]
                    .map(|(from, to)| pair(facet, corner_normals(facet, DMat3::IDENTITY), from, to))
            });
            correlation(edges.collect())
        };
        let facing = self.0.iter().map(|it| [it.area.normalize(), normal(it, DMat3::IDENTITY)]);
        self.0.len() >= 12
            && self.error(DMat3::IDENTITY) > 2.0 * CLOSE
            && correlation(facing.collect()) < MAX_CORRELATION
            && over_edges(|_, normals, from, to| [normals[from], normals[to]])
                < 1.5 * MAX_CORRELATION
            && over_edges(|facet, normals, from, to| {
                [
                    normals[to] - normals[from],
                    (facet.corners[to] - facet.corners[from]).as_dvec3().normalize(),
                ]
            }) < MAX_CORRELATION
    }

    pub fn best_axes(&self) -> DMat3 {
        let errors = axis_changes().map(|axes| (self.error(axes), axes));
        errors.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(DMat3::IDENTITY, |(_, axes)| axes)
    }

    /// A change of axes or, failing that, any matrix, which takes most of the error away.
    fn fitting_matrix(&self) -> Option<DMat3> {
        let before = self.error(DMat3::IDENTITY);
        let fits = |matrix: DMat3, left: f64| {
            let after = self.error(matrix);
            after < left * before && after < FAR && after < 0.6 * self.error_by_chance(matrix)
        };
        // Its eigenvalues say in how many directions the triangles face.
        let spread = self.moment(|it| [it.area.normalize(); 2]);
        let (faces_two_ways, faces_three_ways) =
            (1.0 - trace(spread * spread) > 0.01, spread.determinant() > 1e-4);

        let agreement = self.moment(|it| [normal(it, DMat3::IDENTITY), it.area.normalize()]);
        let axes = axis_changes()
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
        let normal = |facet: &Facet| {
            facet.stored.map(Vec3::as_dvec3).into_iter().sum::<DVec3>().normalize_or_zero()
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
