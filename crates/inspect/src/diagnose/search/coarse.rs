//! The coarse search: every layout, encoding and large fault, by angles alone. It needs no exact
//! reference and cannot see rounding. Ever fewer hypotheses are fitted, to ever more samples.

use glam::DVec4;

use super::layouts;
use crate::{
    catalogue::{Encoding, engine_faults::NEGATED},
    diagnose::{
        fit::{Aligner, Fit},
        model::{Extent, Hypothesis, Observations, Pose, Quantiser},
    },
    parallel,
};

/// How many layouts get a second look, and how many fits are finished.
const LEADING_LAYOUTS: usize = 4;
const FINALISTS: usize = 16;

/// The likeliest first, each with its pose fitted.
pub fn finalists(data: &Observations) -> Vec<Hypothesis> {
    let correct = parallel::flat_map(&layouts::likely(data), |it| layouts::hypotheses(it, data));
    let correct = correct.into_iter().filter(|it| it.codec.quirks.quantiser == Quantiser::Nearest);
    let mut all: Vec<_> = correct.collect();
    all.extend(parallel::flat_map(&all, |it| with_large_faults(it, data)));

    let first_camera = data.cameras().first().copied();
    let quick = best_first(parallel::flat_map(&all, |hypothesis| {
        let aligner = Aligner::coarse(hypothesis, data, 64)?;
        aligner.fit(aligner.starts(first_camera, 1), 3)
    }));
    let Some(leader) = quick.first() else { return Vec::new() };

    // A wrong kind of depth is not left by small steps, so the leaders start again from every camera.
    let restarts = best_first(parallel::flat_map(&quick[..quick.len().min(6)], |fit| {
        let aligner = Aligner::coarse(&fit.hypothesis, data, 128)?;
        aligner.fit(data.cameras().iter().flat_map(|it| aligner.starts(Some(*it), 1)), 8)
    }));
    let camera = restarts.first().and_then(|fit| fit.hypothesis.pose.camera);

    let mut leading = Vec::new();
    for fit in quick.iter().take_while(|fit| fit.mean_ratio() >= (leader.mean_ratio() - 1.0) / 3.0)
    {
        if leading.len() < LEADING_LAYOUTS && !leading.contains(&fit.hypothesis.layout) {
            leading.push(fit.hypothesis.layout);
        }
    }
    let mut careful = best_first(parallel::flat_map(&quick, |Fit { hypothesis, .. }| {
        let aligner = leading
            .contains(&hypothesis.layout)
            .then(|| Aligner::coarse(hypothesis, data, 160))??;
        aligner.fit(aligner.starts(camera, 3).into_iter().chain([hypothesis.pose]), 8)
    }));
    careful = without_idle_faults(careful);
    careful.truncate(FINALISTS);

    // Each tries the leader's pose, so that none loses only by where it started.
    let shared =
        careful.first().map(|fit| Pose::new(fit.hypothesis.pose.basis, fit.hypothesis.pose.camera));
    let fits = best_first(parallel::flat_map(&careful, |Fit { hypothesis, .. }| {
        Aligner::coarse(hypothesis, data, 600)?.fit(shared.into_iter().chain([hypothesis.pose]), 16)
    }));
    // Two of three components are no encoding if the three point the right way, whatever their length.
    let is_part_of = |fit: &Fit, whole: &Fit| {
        let (own, its) = (&fit.hypothesis, &whole.hypothesis);
        its.codec.is(Encoding::stores_vector)
            && its.layout.extends(&own.layout)
            && whole.mean_ratio() > fit.mean_ratio() - 0.5
    };
    let whole = fits.iter().filter(|fit| !fits.iter().any(|whole| is_part_of(fit, whole)));
    without_idle_faults(whole.cloned().collect()).into_iter().map(|fit| fit.hypothesis).collect()
}

/// Each may be on any part of the frame, or on all.
fn with_large_faults(correct: &Hypothesis, data: &Observations) -> Vec<Hypothesis> {
    // An encoder that picks its own codes decodes as another does.
    if !correct.codec.is(Encoding::is_rounded_by_target) {
        return Vec::new();
    }
    // An encoder loses something by clamping, which leaves zeros in some channel.
    let is_clamped = |codes: DVec4| {
        codes != DVec4::ZERO && codes.to_array()[..correct.layout.channels.count()].contains(&0.0)
    };
    let clamped =
        data.first(300).iter().filter(|it| is_clamped(correct.codes(data, it.pixel))).count();
    let is_plausible = |hypothesis: &Hypothesis| match hypothesis.layout.holds_codes() {
        true => {
            !hypothesis.codec.fault.is_of_decoder() && (!hypothesis.codec.is_lossy || clamped > 3)
        }
        false => layouts::has_decoded_lengths(&hypothesis.layout, data),
    };
    // To a fit, a negated mesh is only outliers, or a mirrored space.
    let faulty = correct
        .with_faults(data)
        .into_iter()
        .filter(|it| it.codec.is_large && *it.codec.fault != NEGATED);
    faulty.filter(is_plausible).map(|it| Hypothesis { extent: Extent::Part, ..it }).collect()
}

/// Stable, and in coarse steps, so that of equals the usual layout and the first encoding lead.
fn best_first(mut fits: Vec<Fit>) -> Vec<Fit> {
    fits.sort_by_cached_key(|fit| (-1000.0 * fit.mean_ratio()) as i32);
    fits
}

/// A fault that touches next to nothing is its correct codec once more.
fn without_idle_faults(mut fits: Vec<Fit>) -> Vec<Fit> {
    let correct = fits.iter().filter(|it| !it.hypothesis.codec.is_faulty());
    let correct: Vec<_> =
        correct.map(|it| (it.hypothesis.layout.channels, it.mean_ratio())).collect();
    fits.retain(|fit| {
        let is_matched = |&(channels, ratio): &(_, f64)| {
            channels == fit.hypothesis.layout.channels && fit.mean_ratio() < ratio + 0.02
        };
        !fit.hypothesis.codec.is_faulty() || !correct.iter().any(is_matched)
    });
    fits
}
