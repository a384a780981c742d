//! Sorts the outliers of a hypothesis that did not survive into groups that suggest a cause.

use foldhash::HashMap;
use glam::{DVec3, IVec3, ivec2};

use super::{degrees, percent, results};
use crate::{
    catalogue::{Encoding, engine_faults::NEGATED},
    diagnose::{
        model::{
            Hypothesis, Observations, Outcome, Path, Status, bounded::LARGE, cell_of,
            count_directions,
        },
        verdict::Scored,
    },
};

/// A kind of finding, its outcomes, and its message.
type Group<'a> = (&'static str, Vec<&'a Outcome<'a>>, String);

/// Each group takes its outliers from what the ones before it have left.
pub fn groups<'a>(data: &Observations, best: &'a Scored) -> Vec<Group<'a>> {
    let mut left: Vec<_> =
        best.with_status(Status::Outlier).filter(|it| it.measured.is_finite()).collect();
    let (hypothesis, total) = (&best.hypothesis, left.len());
    let mut groups = vec![
        constant(data, hypothesis, &mut left),
        blended(data, hypothesis, &mut left),
        negated(&mut left),
        not_unit(data, hypothesis, &mut left),
    ];
    groups.push(rest(data, best, left));
    groups.retain(|(_, these, _)| !these.is_empty() && 20 * these.len() >= total);
    groups
}

/// One value over many directions was cleared, or written by something that has no normal.
fn constant<'a>(
    data: &Observations,
    hypothesis: &Hypothesis,
    left: &mut Vec<&'a Outcome>,
) -> Group<'a> {
    let value = |outcome: &Outcome| {
        hypothesis.codes(data, outcome.sample.pixel).to_array().map(f64::to_bits)
    };
    let mut by_value: HashMap<_, Vec<&Outcome>> = HashMap::default();
    left.iter().for_each(|outcome| by_value.entry(value(outcome)).or_default().push(outcome));
    by_value.retain(|_, these| {
        // Blending saturates at one value too.
        let is_any = length(data, hypothesis, these[0]) < 1.1
            && count_directions(these.iter().map(|it| it.predicted), 0.1) >= 4;
        data.is_frame()
            && 10 * these.len() >= left.len()
            && (is_any || hypothesis.is_cleared(data, these[0].sample))
    });
    let message = "These pixels have geometry, and hold one value whichever way it faces: a mesh with no normals, a NaN that the target made 0, or a sky or an unlit material that writes depth.";
    (
        "second-population",
        left.extract_if(.., |it| by_value.contains_key(&value(it))).collect(),
        message.into(),
    )
}

/// Blending breaks a fold's codes only where the surface faces one of its seams, whatever the decal's own normal is.
fn blended<'a>(
    data: &Observations,
    hypothesis: &Hypothesis,
    left: &mut Vec<&'a Outcome>,
) -> Group<'a> {
    let is_at_seam =
        |Outcome { predicted: n, .. }: &Outcome| n.z < -0.1 && n.x.abs().min(n.y.abs()) < 0.35;
    let far = Vec::from_iter(left.iter().filter(|it| it.predicted.distance(it.measured) > 0.7));
    let is_blended = hypothesis.codec.encoding.is_none_or(Encoding::folds)
        && !are_at_edges(data, hypothesis, left)
        && 50 * far.len() > left.len()
        && 10 * far.iter().filter(|it| is_at_seam(it)).count() > 9 * far.len()
        && count_directions(far.iter().map(|it| it.measured), 0.3) >= 8;
    let message = "These normals are scattered, and their surfaces face the seams of the fold, near -Z. That is what codes do when a decal or a layer is blended into them. Decode first and blend the vectors, or store an encoding that can be blended.";
    (
        "blended-codes",
        left.extract_if(.., |it| is_blended && is_at_seam(it)).collect(),
        message.into(),
    )
}

fn negated<'a>(left: &mut Vec<&'a Outcome>) -> Group<'a> {
    let cosine = |it: &Outcome| it.predicted.dot(it.measured);
    let count =
        |range: std::ops::Range<f64>| left.iter().filter(|it| range.contains(&cosine(it))).count();
    // Among errors of every size, some point backwards by chance.
    let is_many = count(-1.1..-0.6) > 2 * count(-0.6..-0.2);
    let these = left.extract_if(.., |it| is_many && cosine(it) < -0.6).collect();
    (NEGATED.name, these, format!("{} {}", NEGATED.summary, NEGATED.fix))
}

fn not_unit<'a>(
    data: &Observations,
    hypothesis: &Hypothesis,
    left: &mut Vec<&'a Outcome>,
) -> Group<'a> {
    // Blended edges are short too, and have a kind of their own.
    let is_inside = !are_at_edges(data, hypothesis, left);
    let these: Vec<_> = left
        .extract_if(.., |outcome| {
            is_inside && (length(data, hypothesis, outcome) - 1.0).abs() > 0.03
        })
        .collect();
    let lengths = || these.iter().map(|outcome| length(data, hypothesis, outcome));
    let (low, high) = (lengths().fold(f64::MAX, f64::min), lengths().fold(0.0, f64::max));
    let advice = "Normalise before writing, and turn blending off for this target.";
    let message = format!("The lengths are not 1: they run from {low:.3} to {high:.3}. {advice}");
    ("not-unit", these, message)
}

fn rest<'a>(data: &Observations, best: &Scored, left: Vec<&'a Outcome>) -> Group<'a> {
    let mut cells: HashMap<IVec3, [usize; 2]> = HashMap::default();
    left.iter().for_each(|it| cells.entry(cell_of(it.predicted)).or_default()[0] += 1);
    let explained = best.outcomes.iter().filter(|it| it.is_explained());
    explained.for_each(|it| cells.entry(cell_of(it.predicted)).or_default()[1] += 1);
    let correct_elsewhere: usize =
        cells.values().filter(|[wrong, correct]| 2 * correct >= *wrong).map(|it| it[0]).sum();
    let largest = left.iter().map(|it| it.predicted.distance(it.measured)).fold(0.0, f64::max);
    let octants = octants(data, best, &left);
    if are_at_edges(data, &best.hypothesis, &left) {
        let message = "The wrong pixels lie only where the normals or their codes change quickly, such as at edges, as when codes are blended, interpolated or resolved by MSAA. Decode first, and average the normals.";
        ("edges-only", left, message.into())
    } else if largest < LARGE {
        let size = degrees(largest.to_degrees());
        (
            "coarser-than-format",
            left,
            format!("These are up to {size} degrees off, which is more than rounding."),
        )
    } else if data.is_frame() && 10 * correct_elsewhere >= 7 * left.len() {
        let message = "These pixels differ from the geometry, although the same directions are correct elsewhere: a mesh with a wrong normal matrix, a decal, a strong normal map, or another shading model.";
        ("second-population", left, format!("{message} {octants}"))
    } else {
        ("wrong-octants", left, octants)
    }
}

pub fn octants(data: &Observations, best: &Scored, wrong: &[&Outcome]) -> String {
    let octant = |outcome: &Outcome| {
        results::truth_and_result(&best.hypothesis, data, outcome.sample)
            .0
            .cmplt(DVec3::ZERO)
            .bitmask() as usize
    };
    let (mut counts, mut totals) = ([0_u32; 8], [0_u32; 8]);
    wrong.iter().for_each(|it| counts[octant(it)] += 1);
    best.outcomes.iter().for_each(|it| totals[octant(it)] += 1);
    let words = (0..8).filter(|&at| counts[at] > 0).map(|at| {
        let signs = ['x', 'y', 'z']
            .into_iter()
            .enumerate()
            .flat_map(|(bit, axis)| [if at >> bit & 1 == 1 { '-' } else { '+' }, axis]);
        format!(
            "{} ({})",
            String::from_iter(signs),
            percent(f64::from(counts[at]) / f64::from(totals[at]))
        )
    });
    format!("The octants with wrong normals are {}.", Vec::from_iter(words).join(", "))
}

fn length(data: &Observations, hypothesis: &Hypothesis, outcome: &Outcome) -> f64 {
    let stored = || {
        hypothesis
            .codec
            .is(Encoding::stores_vector)
            .then(|| hypothesis.measured(data, outcome.sample, outcome.path))
    };
    hypothesis.output(data, outcome.sample).or_else(stored).map_or(1.0, DVec3::length)
}

fn are_at_edges(data: &Observations, hypothesis: &Hypothesis, these: &[&Outcome]) -> bool {
    // A small error passes for a blend anywhere on a curved surface, but edges are never most of a frame.
    2 * these.len() < data.samples.len()
        && 10 * these.iter().filter(|outcome| is_at_edge(data, hypothesis, outcome)).count()
            >= 8 * these.len()
}

/// Whether a neighbour is background, or lies on another surface, or across the fold's seam.
fn is_at_edge(data: &Observations, hypothesis: &Hypothesis, outcome: &Outcome) -> bool {
    let Outcome { sample, predicted, measured, .. } = outcome;
    let Some(here) = data.normal_at(sample.pixel) else { return sample.input.is_edge() };
    let values = |n| {
        hypothesis.codec.values(
            Path::Correct,
            hypothesis.codec.reference(Path::Correct).store(hypothesis.pose.basis.inwards(n)),
        )
    };
    let jumps = |there: DVec3| {
        there.distance(here) > predicted.distance(*measured).min(0.25)
            || values(there).distance(values(here)) > 0.25
    };
    let mut around =
        (0..9).map(|at| data.texture.beside(sample.pixel, ivec2(at % 3 - 1, at / 3 - 1)));
    data.texture.width > 1 && around.any(|pixel| data.normal_at(pixel).is_none_or(jumps))
}
