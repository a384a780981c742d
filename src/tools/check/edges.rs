//! Smoothing that does not suit an edge: hard ones smoothed, and gentle ones left hard.

use super::{Flaw, Severity, Subject, Survey, topology::next};
use crate::{catalogue::angle_deg, parallel};

/// Between two faces, in degrees. Modelling tools split normals from 30 to 60.
const GENTLE: std::ops::Range<f64> = 2.0..30.0;
const HARD: f64 = 75.0;
/// How far a corner's normal leans from its face once a hard edge shows as a smear.
const SMEARED: f64 = 35.0;

pub fn test(subjects: &[Subject], survey: &mut Survey) {
    let mut flaws =
        parallel::flat_map(subjects, |it| [smoothed(it), faceted(it)].into_iter().flatten());
    // Small parts are often smoothed to save vertices.
    let weights: foldhash::HashMap<_, _> =
        subjects.iter().map(|(it, _)| (it.index, it.weight)).collect();
    let warnings = flaws.iter().filter(|it| it.severity == Severity::Warning && it.fraction > 0.25);
    if warnings.filter_map(|it| Some(it.fraction * weights[&it.part.as_ref()?.0])).sum::<f64>()
        < 0.15
    {
        flaws.iter_mut().for_each(|it| it.severity = Severity::Note);
    }
    survey.flaws.extend(flaws);
    survey.covered("hard and smooth edges", subjects.len(), "mesh(es)");
    if subjects.iter().any(|(it, _)| !it.mapped().is_empty()) {
        survey.untested.push("whether the normal maps were baked for this smoothing, which only the high-poly model can say".into());
    }
}

/// The angle between an edge's faces, and whether they share its normals.
fn crease((instance, _): &Subject, [edge, other]: [usize; 2]) -> (f64, bool) {
    let normal = |corner: usize| instance.normals(corner / 3)[corner % 3];
    let is_shared = |a, b| normal(a).dot(normal(b)) > 0.9999;
    let angle = angle_deg(instance.front(edge / 3), instance.front(other / 3));
    (angle, is_shared(edge, next(other)) && is_shared(next(edge), other))
}

fn smoothed(subject @ (instance, topology): &Subject) -> Option<Flaw> {
    let lean =
        |triangle| instance.normals(triangle).map(|it| angle_deg(it, instance.front(triangle)));
    let is_smeared = |edge: &usize| {
        let (triangle, corners) =
            (edge / 3, instance.mesh.corners(&instance.mesh.triangles[edge / 3]));
        // A wire or a strand of few sides is smoothed to look round.
        let is_broad = instance.mesh.area_of(triangle)
            > 0.04 * corners[edge % 3].distance_squared(corners[next(edge % 3)]);
        is_broad
            && instance.material(triangle).normal_map.is_none()
            && [edge % 3, next(edge % 3)]
                .iter()
                .all(|&at| (SMEARED..90.0).contains(&lean(triangle)[at]))
    };
    let hard = topology.pairs().filter(|&pair| matches!(crease(subject, pair), (HARD.., true)));
    let mut triangles: Vec<_> = hard.flatten().filter(is_smeared).map(|edge| edge / 3).collect();
    triangles.sort_unstable();
    triangles.dedup();
    triangles.retain(|&it| !instance.is_foliage(it));
    let mean =
        triangles.iter().flat_map(|&it| lean(it)).sum::<f64>() / (3 * triangles.len()) as f64;
    let flaw = Flaw::on(
        instance,
        triangles,
        "smoothed-edges",
        Severity::Warning,
        "have normals that are averaged across hard corners, and no normal map to make up for it, so flat faces look curved. Split the normals by a crease angle, or use weighted normals.",
    )?;
    (flaw.fraction > 0.05)
        .then(|| flaw.measured(format!("they lean {mean:.0} degrees from their faces")))
}

fn faceted(subject @ (instance, topology): &Subject) -> Option<Flaw> {
    const FEWEST_EDGES: usize = 24;
    let (mut gentle, mut triangles) = (0, Vec::new());
    for pair in topology.pairs() {
        let (angle, is_smooth) = crease(subject, pair);
        // A quad that is not flat has one normal for its two triangles.
        let is_flat =
            |edge: usize| instance.normals(edge / 3).windows(2).all(|it| it[0].dot(it[1]) > 0.9999);
        if GENTLE.contains(&angle) && !(is_smooth && pair.into_iter().all(is_flat)) {
            gentle += 1;
            triangles.extend(pair.map(|edge| edge / 3).into_iter().filter(|_| !is_smooth));
        }
    }
    let is_faceted = gentle >= FEWEST_EDGES && 10 * triangles.len() / 2 >= 9 * gentle;
    triangles.sort_unstable();
    triangles.dedup();
    let flaw = Flaw::on(
        instance,
        triangles,
        "faceted",
        Severity::Note,
        "have one normal a face, though their edges are gentle, so a curved surface looks faceted. Unless that is the style, shade it smooth and export its normals.",
    )?;
    (is_faceted && flaw.fraction > 0.2).then_some(flaw)
}
