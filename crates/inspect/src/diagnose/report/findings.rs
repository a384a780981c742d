//! What was seen. Findings describe the residuals, and never change the verdict.

use glam::DVec3;

use super::{DataFinding, alone, outliers, results};
use crate::{
    catalogue::{
        engine_faults::{HEMISPHERE_ONLY, NOT_FINITE, ROWS_FLIPPED, UNCLAMPED_SQRT},
        probe,
    },
    diagnose::{
        model::{Observations, Outcome, Path, Source, Status, bounded::distance},
        verdict::{Decision, Doubt, Mismatch, Scored, Verdict},
    },
    io::npy::Element,
};

/// `located` is the best hypothesis, if it shows what the data stands for.
pub fn of(data: &Observations, decision: &Decision, located: Option<&Scored>) -> Vec<DataFinding> {
    let mut all = Vec::from_iter(of_verdict(data, &decision.verdict));
    if matches!(decision.verdict, Verdict::Insufficient(Doubt::Blank | Doubt::FewDirections(_))) {
        return all;
    }
    // An integer's bits are a NaN only under a layout that is believed.
    let holds_floats = matches!(data.texture.element, Element::Float(_)) || !data.is_frame();
    all.extend(
        located
            .or(decision.ranked.first().filter(|_| holds_floats))
            .and_then(|it| not_finite(data, it)),
    );
    let Some(best) = located else { return all };
    let hypothesis = &best.hypothesis;
    let with =
        |is: &dyn Fn(&Outcome) -> bool| Vec::from_iter(best.outcomes.iter().filter(|it| is(it)));
    let finding = |kind, these: &[&Outcome], message: &str| {
        let fraction = these.len() as f64 / best.outcomes.len() as f64;
        DataFinding::new(kind, fraction, format!("{message}{}", place(data, best, these)))
    };

    if data.is_frame() && !matches!(decision.verdict, Verdict::Healthy(_) | Verdict::Fault(_)) {
        let pixels: Vec<_> = data.samples.iter().map(|it| it.pixel).collect();
        all.extend(alone::coarseness(&data.texture, &hypothesis.layout, &pixels));
    }
    if decision.survivors == 0 {
        let groups = outliers::groups(data, best);
        all.extend(groups.iter().map(|(kind, these, message)| finding(kind, these, message)));
        all.extend(bias(best).filter(|_| !data.is_statistical()));
        let radius = |pixel| {
            hypothesis
                .codec
                .values(Path::Correct, hypothesis.codes(data, pixel))
                .truncate()
                .length()
        };
        let roots = with(&|hypothesis| {
            hypothesis.sample.output.is_some_and(DVec3::is_nan)
                && radius(hypothesis.sample.pixel) > 1.0
        });
        if hypothesis.codec.can_have(&UNCLAMPED_SQRT) && data.has_inputs() && !roots.is_empty() {
            let message = format!("{} {}", UNCLAMPED_SQRT.summary, UNCLAMPED_SQRT.fix);
            all.push(finding(UNCLAMPED_SQRT.name, &roots, &message));
        }
        return all;
    }
    let is_unproven = matches!(
        decision.verdict,
        Verdict::Insufficient(Doubt::FaultOnFewDirections | Doubt::MayNotBeNormals)
    );
    if hypothesis.codec.is_faulty() && !is_unproven {
        let affected = with(&|hypothesis| hypothesis.status == Status::Affected);
        all.push(finding(hypothesis.codec.fault.name, &affected, hypothesis.codec.fault.summary));
    }
    if let Verdict::Fault(accepted) = &decision.verdict
        && accepted.faults().contains(&&HEMISPHERE_ONLY)
    {
        let lost = with(&|outcome| hypothesis.loses(outcome.sample));
        all.push(finding(HEMISPHERE_ONLY.name, &lost, HEMISPHERE_ONLY.summary));
        all.push(finding("wrong-octants", &lost, &outliers::octants(data, best, &lost)));
    }
    if hypothesis.layout.is_upside_down {
        all.push(DataFinding::new(ROWS_FLIPPED.name, 1.0, ROWS_FLIPPED.summary));
    }
    all
}

/// What holds for every pixel.
fn of_verdict(data: &Observations, verdict: &Verdict) -> Option<DataFinding> {
    let (kind, message) = match verdict {
        Verdict::Insufficient(Doubt::Blank) => ("blank", "Every pixel holds the same value."),
        Verdict::Insufficient(Doubt::FewDirections(count)) => (
            "few-directions",
            &*format!(
                "The surfaces face only {count} way(s), which nearly any encoding could explain."
            ),
        ),
        Verdict::Insufficient(Doubt::OtherSpace) if data.is_frame() => {
            ("other-space", "The decoded normals are rotated against the reference.")
        }
        Verdict::Insufficient(Doubt::OtherSpace) | Verdict::Unexplained(Mismatch::Axes) => (
            "axes-differ",
            "Normals come back with axes swapped or negated. The decoder must undo each swap and negation that the encoder makes, and no other.",
        ),
        _ => return None,
    };
    Some(DataFinding::new(kind, 1.0, message))
}

fn not_finite(data: &Observations, best: &Scored) -> Option<DataFinding> {
    let (count, total, place) = if matches!(data.source, Source::Pixels | Source::Shaders) {
        let outputs = || data.samples.iter().filter_map(|it| it.output);
        (outputs().filter(|n| !n.is_finite()).count(), outputs().count(), String::new())
    } else {
        let (pixels, width) = (data.non_finite_pixels(&best.hypothesis.layout), data.texture.width);
        let place = format!("; the first is at {}, {}", pixels.first()? % width, pixels[0] / width);
        let covered = (0..data.texture.area()).filter(|&pixel| data.has_geometry(pixel));
        (pixels.len(), covered.count(), place)
    };
    let message = format!("{count} pixel(s) hold NaN or infinity{place}. {}", NOT_FINITE.fix);
    (count > 0).then(|| DataFinding::new(NOT_FINITE.name, count as f64 / total as f64, message))
}

/// Where on the screen some outcomes are, and the worst of them.
fn place(data: &Observations, best: &Scored, these: &[&Outcome]) -> String {
    let error = |outcome: &Outcome| {
        let (truth, result) = results::truth_and_result(&best.hypothesis, data, outcome.sample);
        distance(truth, result)
    };
    let Some((_, worst)) =
        these.iter().map(|it| (error(it), it)).max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return String::new();
    };
    let (width, pixel) = (data.texture.width, worst.sample.pixel);
    if !data.is_frame() || width == 1 {
        let normal = data.rough_normal(worst.sample).filter(|_| width == 1);
        return normal.map_or(String::new(), |n| {
            format!(" The worst is the direction ({}).", probe::vector(&n.to_array(), 6))
        });
    }
    let range = |of: &dyn Fn(usize) -> usize| {
        let mut all: Vec<_> = these.iter().map(|it| of(it.sample.pixel)).collect();
        all.sort_unstable();
        format!("{} to {}", all[all.len() / 50], all[all.len() - 1 - all.len() / 50])
    };
    format!(
        " On screen, most lie at x {} and y {}, from the top left; the worst is at {}, {}.",
        range(&|it| it % width),
        range(&|it| it / width),
        pixel % width,
        pixel / width
    )
}

/// A mean residual that is a large part of the usual one.
fn bias(best: &Scored) -> Option<DataFinding> {
    let residuals = best.outcomes.iter().map(|it| it.measured - it.predicted);
    let residuals: Vec<_> = residuals.filter(|it| it.is_finite()).collect();
    let count = residuals.len() as f64;
    let mean = residuals.iter().sum::<DVec3>() / count;
    let usual = residuals.iter().map(|it| it.length()).sum::<f64>() / count;
    // A few large outliers also move the mean.
    let is_general =
        2 * residuals.iter().filter(|it| it.length() > 0.2 * usual).count() > residuals.len();
    let message = format!("There is a constant bias of {mean:.5}.");
    (is_general && mean.length() > 0.3 * usual).then(|| DataFinding::new("bias", 1.0, message))
}
