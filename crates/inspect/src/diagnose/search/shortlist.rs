//! Keeps the hypotheses that pass the bounded-error test on a few samples. Nearly all fail on the
//! first of them, which is what makes the exact search quick.

use super::layouts;
use crate::{
    catalogue::{Encoding, engine_faults::NEGATED},
    diagnose::{
        fit::Aligner,
        model::{
            Basis, Extent, Hypothesis, Layout, Observations, Path, Pose, Sample, bounded::Test,
            statistical,
        },
    },
    parallel,
};

/// Every codec and fault that these layouts could hold and the data could name.
pub fn catalogue(layouts: &[Layout], data: &Observations) -> Vec<Hypothesis> {
    let mut all = parallel::flat_map(layouts, |layout| layouts::hypotheses(layout, data));
    all.extend(parallel::flat_map(&all, |hypothesis| {
        if hypothesis.codec.quirks.rounds_plainly() || data.known.is_dithered {
            hypothesis.with_faults(data)
        } else {
            Vec::new()
        }
    }));
    // Three full floats are no encoding, and would outbid the one that made them.
    let is_bare =
        |it: &Hypothesis| it.codec.is(Encoding::stores_vector) && it.codec.format.bits[0] == 32;
    all.retain(|hypothesis| {
        hypothesis.codec.is_large
            || !(is_bare(hypothesis) || Test::new(hypothesis, data).is_finer_than_data())
    });
    all
}

/// The same as [`shortlist`], for hypotheses whose rough rotations are first made exact.
pub fn polished(all: &[Hypothesis], data: &Observations) -> Vec<Hypothesis> {
    let fitted = parallel::flat_map(all, |it| polish(it, data));
    let squared = fitted.iter().filter_map(|it| Some(it.under(it.pose.basis.squared()?)));
    let both = squared.chain(fitted.iter().copied());
    best_of(both.filter(|it| is_promising(it, data)).collect(), data)
}

/// In two steps, of which few hypotheses need the second.
fn polish(rough: &Hypothesis, data: &Observations) -> Option<Hypothesis> {
    let is_near = |sample: &&Sample| {
        let measured = statistical::measure(rough, data, sample, Path::Faulty).direction;
        let predict = |n| statistical::predict(rough, &rough.pose, Path::Faulty, n);
        rough.pose.input(sample).is_some_and(|n| predict(n).distance(measured) < 0.15)
    };
    let (samples, is_part) = (data.first(48), rough.extent == Extent::Part);
    let fewest = samples.len() / if rough.codec.is_faulty() && !is_part { 2 } else { 7 };
    if !is_part && samples.iter().filter(is_near).count() < fewest {
        return None;
    }
    let start = Pose { noise_scale: 0.03, fractions: [0.4; 2], ..rough.pose };
    let better = Aligner::fine(rough, data, samples.len()).fit([start], 10)?.hypothesis;
    if samples.len() - failures(&better, data, samples).count() < fewest {
        return None;
    }
    Some(Aligner::fine(&better, data, 800).fit([better.pose], 12)?.hypothesis)
}

/// Each of `all`, under each basis.
pub fn shortlist(all: &[Hypothesis], bases: &[Basis], data: &Observations) -> Vec<Hypothesis> {
    let promising = parallel::flat_map(all, |hypothesis| {
        Vec::from_iter(
            bases
                .iter()
                .map(|&basis| hypothesis.under(basis))
                .filter(|hypothesis| is_promising(hypothesis, data)),
        )
    });
    best_of(promising, data)
}

/// A faulty codec must hold nearly everywhere. A correct one may leave the rest to a fault on part of the frame.
fn is_promising(hypothesis: &Hypothesis, data: &Observations) -> bool {
    let may_be_part = !hypothesis.codec.is_faulty() && data.spread > 100;
    let passes = |count| {
        let samples = data.first(count);
        failures(hypothesis, data, samples)
            .nth(if may_be_part { count - count / 5 - 1 } else { samples.len().div_ceil(12) })
            .is_none()
    };
    // Negating every normal under other axes is only one more change of axes.
    (*hypothesis.codec.fault != NEGATED || hypothesis.pose.basis.complexity() == 0)
        && passes(if may_be_part { 10 } else { 4 })
        && Test::new(hypothesis, data).is_on_grid() != Some(false)
        && passes(24)
}

/// Each codec that holds, under its simplest basis. If none does, the few that explain most.
fn best_of(promising: Vec<Hypothesis>, data: &Observations) -> Vec<Hypothesis> {
    let whole = parallel::flat_map(&promising, |it| holds(it, data, 48, 20).then_some(*it));
    let (pool, most) = if whole.is_empty() { (promising, 6) } else { (whole, usize::MAX) };
    let mut ranked = parallel::map(&pool, |hypothesis| {
        (
            (failures(hypothesis, data, data.first(200)).count() / 4, hypothesis.complexity(data)),
            hypothesis,
        )
    });
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    // A fault on a few pixels may show along which way the fold is.
    let key = |it: &Hypothesis| (it.layout, it.codec, it.pose.basis.swizzle.row(2));
    let mut kept: Vec<Hypothesis> = Vec::new();
    for (_, it) in ranked {
        if kept.len() < most && kept.iter().all(|other| key(other) != key(it)) {
            kept.push(*it);
        }
    }
    kept
}

/// Whether it is no use to look further.
pub fn has_close_fit(found: &[Hypothesis], data: &Observations) -> bool {
    found.iter().any(|it| holds(it, data, 400, 100))
}

/// On smooth surfaces a coarse reference lets every filter through, so those are tried on creases too.
fn holds(hypothesis: &Hypothesis, data: &Observations, count: usize, one_in: usize) -> bool {
    let holds_on = |samples: &[Sample], one_in: usize| {
        failures(hypothesis, data, samples).nth(samples.len() / one_in).is_none()
    };
    holds_on(data.first(count), one_in)
        && (hypothesis.codec.filter().is_none() || holds_on(data.creases(), 5))
}

fn failures<'a>(
    hypothesis: &'a Hypothesis,
    data: &'a Observations,
    samples: &'a [Sample],
) -> impl Iterator<Item = &'a Sample> {
    let test = Test::new(hypothesis, data);
    samples.iter().filter(move |sample| !test.explains(sample))
}
