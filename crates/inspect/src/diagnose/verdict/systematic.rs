//! Errors that noise would not make: alike for like directions, or for neighbours, or smooth in the codes.

use std::{array::from_fn, hash::Hash};

use foldhash::HashMap;
use glam::{DVec2, DVec3, IVec2, IVec3};

use super::thresholds::{BLENDED_EDGES, STANDARD_ERRORS, WRONG_EDGES};
use crate::{
    catalogue::Encoding,
    diagnose::{
        fit::{NormalEquations, PROBE, STEEPEST},
        model::{Hypothesis, Observations, Outcome, Path, Status, cell_of, statistical},
    },
};

/// The bias that similar directions surely share. A wrong encoding moves them alike wherever they are,
/// and noise does not, so their residuals are multiplied in pairs. No residual counts for more than `most`.
pub fn bias(hypothesis: &Hypothesis, data: &Observations, outcomes: &[Outcome], most: f64) -> f64 {
    /// With depth as the reference, pixels that are nearer than this fraction of the screen may share a bump.
    const APART: f64 = 0.2;
    let mut cells: HashMap<IVec3, Vec<(DVec2, DVec3)>> = HashMap::default();
    let (mut products, mut squares, mut pairs) = (0.0, 0.0, 0.0);
    for outcome in outcomes.iter().filter(|it| it.status != Status::Outlier) {
        let residual = (outcome.measured - outcome.predicted).clamp_length_max(most);
        let Some(n) = hypothesis.pose.input(outcome.sample).filter(|_| residual.is_finite()) else {
            continue;
        };
        let position =
            data.texture.position(outcome.sample.pixel) / (APART * data.texture.height as f64);
        let alike = cells.entry(cell_of(n)).or_default();
        for &(there, other) in alike.iter().take(32) {
            let weight =
                if data.is_statistical() { there.distance_squared(position).min(1.0) } else { 1.0 };
            products += weight * residual.dot(other);
            (squares, pairs) = (squares + weight * residual.dot(other).powi(2), pairs + weight);
        }
        alike.push((position, residual));
    }
    // The maximum drops the NaN of no pairs.
    ((products - STANDARD_ERRORS * f64::sqrt(squares)) / pairs).max(0.0).sqrt()
}

/// The groups of at least `fewest` samples whose mean residual is above `most`, each with its size.
pub fn biased_groups<G: Hash + Eq>(
    outcomes: &[Outcome],
    (fewest, most): (f64, f64),
    group: impl Fn(&Outcome) -> Option<G>,
) -> HashMap<G, usize> {
    let mut groups: HashMap<G, (DVec3, f64)> = HashMap::default();
    for (group, outcome) in outcomes.iter().filter_map(|it| Some((group(it)?, it))) {
        let (sum, count) = groups.entry(group).or_default();
        (*sum, *count) = (*sum + outcome.measured - outcome.predicted, *count + 1.0);
    }
    groups.retain(|_, (sum, count)| *count >= fewest && sum.length() > most * *count);
    groups.into_iter().map(|(group, (_, count))| (group, count as usize)).collect()
}

/// Whether few of the pixels beside a jump in depth are wrong, and fewer still are blends.
pub fn has_clean_edges(hypothesis: &Hypothesis, data: &Observations, outcomes: &[Outcome]) -> bool {
    let is_blend = |outcome: &&Outcome| {
        IVec2::AXES.into_iter().any(|axis| {
            let [a, own, b] = [-1, 0, 1].map(|it| {
                hypothesis.codes(data, data.texture.beside(outcome.sample.pixel, it * axis))
            });
            let [to_a, to_b] = [a, b].map(|it| it.distance(own) / a.distance(b));
            to_a + to_b < 1.02 && to_a.min(to_b) > 0.2
        })
    };
    let edges = outcomes.iter().filter(|it| it.sample.input.is_edge());
    let wrong = edges.clone().filter(|it| !it.is_explained());
    let allowed = |fraction: f64| 10 + (fraction * edges.clone().count() as f64) as usize;
    wrong.clone().count() <= allowed(WRONG_EDGES)
        && wrong.filter(is_blend).count() <= allowed(BLENDED_EDGES)
}

/// The difference between the residuals of a spread sample and another of its tile: the median, and the 90th
/// percentile. Normal maps and facets make it large, and a misfit, which is smooth, does not.
pub fn scatter(data: &Observations, outcomes: &[Outcome]) -> Option<[f64; 2]> {
    let (spread, rest) = outcomes.split_at(data.spread);
    let entry = |it: &Outcome| (data.texture.tile(it.sample.pixel), it.measured - it.predicted);
    let others: HashMap<_, _> = rest.iter().map(entry).collect();
    let gap = |(tile, residual): (usize, DVec3)| Some(others.get(&tile)?.distance(residual));
    let mut gaps: Vec<_> = spread.iter().map(entry).filter_map(gap).collect();
    gaps.sort_by(f64::total_cmp);
    (!gaps.is_empty()).then(|| [5, 9].map(|tenths| gaps[gaps.len() * tenths / 10]))
}

/// The smooth changes of the signed values that are tried.
const WARPS: [fn(DVec3) -> DVec3; 6] =
    [|_| DVec3::X, |_| DVec3::Y, |e| e, |e| e * e, |e| e * e.abs(), |e| e * e.length_squared()];
const UNKNOWNS: usize = 5 + WARPS.len();

/// How far a smoothly different decoder could move the normals and, with another camera, fit as well.
/// This is what an encoding outside the catalogue would look like. It is the root mean square of the
/// best such movement, less and plus two standard errors, which tiles give (the sandwich estimator).
pub fn ambiguity(hypothesis: &Hypothesis, data: &Observations, outcomes: &[Outcome]) -> [f64; 2] {
    // A unit length, or an index, would not survive a warp.
    let has_length = hypothesis.codec.is(|it| it.stores_vector() && !it.searches());
    if !hypothesis.predicts_codes()
        || has_length
        || !hypothesis.codec.is(Encoding::stores_coordinates)
    {
        return [0.0; 2];
    }
    let rows: Vec<_> = outcomes
        .iter()
        .filter(|it| it.is_explained())
        .filter_map(|outcome| {
            let (residual, slopes) =
                (outcome.measured - outcome.predicted, slopes(hypothesis, data, outcome)?);
            let weight = 1.0
                / (1.0 + (residual / (2.0 * hypothesis.pose.noise_scale)).length_squared()).powi(2);
            Some((data.texture.tile(outcome.sample.pixel), weight, slopes, residual))
        })
        .collect();
    let (mut fit, mut movement) = (NormalEquations::new(), NormalEquations::new());
    for &(_, weight, slopes, residual) in &rows {
        fit.add(weight, &slopes, residual);
        // A change of the camera moves the true normals, and not what the decoder returns.
        movement.add(
            1.0,
            &from_fn(|at| if (3..5).contains(&at) { DVec3::ZERO } else { slopes[at] }),
            DVec3::ZERO,
        );
    }
    const DAMPING: f64 = 1e-7;
    let best = fit.solve(DAMPING);
    let mut pulls: HashMap<usize, [f64; UNKNOWNS]> = HashMap::default();
    for (tile, weight, slopes, residual) in rows {
        let left = residual - (0..UNKNOWNS).map(|at| best[at] * slopes[at]).sum::<DVec3>();
        let pull = pulls.entry(tile).or_default();
        *pull = from_fn(|at| pull[at] + weight * slopes[at].dot(left));
    }
    let variance: f64 =
        pulls.into_values().map(|pull| movement.mean_square(&fit.solve_for(pull, DAMPING))).sum();
    [-2.0, 2.0].map(|errors| movement.mean_square(&best).sqrt() + errors * variance.sqrt())
}

/// How a sample's residual shrinks with each unknown of the pose and each warp. `None` on a seam.
fn slopes(
    hypothesis: &Hypothesis,
    data: &Observations,
    outcome: &Outcome,
) -> Option<[DVec3; UNKNOWNS]> {
    let Outcome { sample, path, .. } = *outcome;
    let predicted = |unknown: usize, step: f64| {
        let pose = hypothesis
            .pose
            .moved(from_fn(|at| step * f64::from(at == unknown && hypothesis.pose.unknowns()[at])));
        pose.input(sample).map_or(DVec3::NAN, |n| statistical::predict(hypothesis, &pose, path, n))
    };
    let values = hypothesis.codec.values(path, hypothesis.codes(data, sample.pixel));
    let values = if hypothesis.codec.is(|it| it.values == 2) { values.with_z(0.0) } else { values };
    let decoded = |warp: usize, step: f64| {
        hypothesis.codec.reference(Path::Correct).decode(values - step * WARPS[warp](values))
    };
    let at = |unknown: usize, step| {
        if unknown < 5 { predicted(unknown, step) } else { decoded(unknown - 5, step) }
    };
    let slopes: [_; UNKNOWNS] =
        from_fn(|unknown| (at(unknown, PROBE) - at(unknown, -PROBE)) / (2.0 * PROBE));
    slopes.iter().all(|slope| slope.length() < STEEPEST).then_some(slopes)
}
