//! The figures of a report: candidates, errors, and what was not tested.

use glam::DVec3;
use serde::Serialize;

use super::MAX_CANDIDATES;
use crate::{
    catalogue::{Encoding, ErrorSummary, Fault, Injection, angle_deg, engine_faults::NEGATED},
    diagnose::{
        model::{
            Detail, Extent, Hypothesis, Layout, Observations, Outcome, Path, Sample, bounded::LARGE,
        },
        verdict::{Decision, Scored},
    },
    registry::Choice,
};

#[derive(Serialize)]
pub struct Candidate {
    pub encoding: &'static str,
    pub format: &'static str,
    pub fault: &'static str,
    pub convention: String,
    /// From what it predicts to what the data holds. With no true normals it predicts nothing.
    pub error: Option<ErrorSummary>,
    /// The fraction of the samples that it predicts, within the data's own precision.
    pub explained: Option<f64>,
}

/// What `--out` draws: the buffer's error beside the best candidate's.
pub struct ErrorMaps {
    pub title: &'static str,
    pub predictor: String,
    pub size: [usize; 2],
    /// Each pixel comes with the buffer's angle from the true normal, and the candidate's.
    pub pixels: Vec<(usize, [f64; 2])>,
}

impl ErrorMaps {
    pub(super) fn new(best: &Scored, data: &Observations) -> Self {
        let hypothesis = &best.hypothesis;
        let angles = |outcome: &Outcome| {
            let stored =
                hypothesis.pose.input(outcome.sample).filter(|_| hypothesis.predicts_codes());
            let stored = stored.map(|n| {
                hypothesis
                    .codec
                    .meaning(Path::Correct, hypothesis.codec.reference(outcome.path).store(n))
            });
            let (truth, result) = truth_and_result(hypothesis, data, outcome.sample);
            (
                outcome.sample.pixel,
                [result, stored.unwrap_or(outcome.predicted)].map(|n| angle_deg(truth, n)),
            )
        };
        let Candidate { encoding, format, fault, .. } = candidate(best, data);
        Self {
            // The depth's own normals are a little off, so a correct buffer's angles are not 0.
            title: if data.is_statistical() {
                "The angle from the normal that the depth buffer gives"
            } else {
                "The angle from the true normal"
            },
            predictor: format!(
                "{encoding} {format} {}",
                if hypothesis.codec.is_faulty() { fault } else { "" }
            )
            .trim_end()
            .into(),
            size: [data.texture.width, data.texture.height],
            pixels: best.outcomes.iter().map(angles).collect(),
        }
    }
}

/// What a sample's normal should be, and what the engine gets: its decoder's output if that is
/// judged, or else what a correct decoder makes of the codes.
pub fn truth_and_result(it: &Hypothesis, data: &Observations, sample: &Sample) -> (DVec3, DVec3) {
    let it = Hypothesis { layout: Layout { is_upside_down: false, ..it.layout }, ..*it };
    let stored = || it.codec.reference(Path::Correct).load(it.codes(data, sample.pixel));
    let truth = it.pose.input(sample).unwrap_or_else(stored);
    match it.output(data, sample).filter(|_| !it.skips_decoder()) {
        Some(output) => (it.pose.basis.outwards(truth), output),
        None => (truth, stored()),
    }
}

/// From the true normals to the engine's, over some outcomes. NaNs are reported apart.
pub fn error<'a>(
    hypothesis: &Hypothesis,
    data: &Observations,
    outcomes: impl Iterator<Item = &'a Outcome<'a>>,
) -> ErrorSummary {
    let pairs = outcomes.map(|outcome| truth_and_result(hypothesis, data, outcome.sample));
    ErrorSummary::of(pairs.filter(|(_, result)| result.is_finite()))
}

/// Whether a hypothesis that did not survive still shows what directions the data stands for.
pub fn is_near(scored: &Scored, data: &Observations) -> bool {
    let near = scored.near(data.spread, if data.is_statistical() { 0.15 } else { LARGE });
    let needs_no_encoding = !scored.hypothesis.predicts_codes() && !data.is_statistical();
    let is_given = data.known.channels.is_some() && data.known.encodings.len() == 1;
    needs_no_encoding || is_given || near > 0.33
}

pub fn candidates(data: &Observations, decision: &Decision) -> Vec<Candidate> {
    let most = if decision.survivors == 0 { 3 } else { MAX_CANDIDATES };
    let key = |scored: &Scored| {
        (
            scored.hypothesis.codec.encoding,
            scored.hypothesis.codec.format,
            scored.hypothesis.codec.fault,
        )
    };
    let is_new = |(at, scored): &(usize, &Scored)| {
        decision.ranked[..*at].iter().all(|other| key(other) != key(scored))
    };
    decision
        .ranked
        .iter()
        .enumerate()
        .filter(is_new)
        .take(most)
        .map(|(_, it)| candidate(it, data))
        .collect()
}

fn candidate(scored: &Scored, data: &Observations) -> Candidate {
    let Hypothesis { codec, .. } = scored.hypothesis;
    // Lengths are relative to the prediction's.
    let pairs = scored
        .outcomes
        .iter()
        .filter(|it| it.predicted.length() > 0.0)
        .map(|it| (it.predicted, it.measured / it.predicted.length()));
    let format = if codec.encoding.is_some() { Some(codec.format) } else { data.known.format };
    Candidate {
        encoding: codec.encoding.map_or("unknown", |it| it.name),
        format: format.map_or("unknown", |it| it.name),
        fault: codec.fault.name,
        convention: convention(&scored.hypothesis, data),
        error: Some(ErrorSummary::of(pairs)),
        explained: Some(scored.explained(usize::MAX)),
    }
}

pub fn convention(hypothesis: &Hypothesis, data: &Observations) -> String {
    let basis = hypothesis.pose.basis;
    let mut parts = match basis.squared().filter(|_| data.is_statistical()) {
        Some(square) => square.describe(false),
        None => basis.describe(hypothesis.codec.is(Encoding::folds) && !data.is_statistical()),
    };
    if data.is_statistical() {
        parts.insert(0, if parts.is_empty() { "view space" } else { "from view space" }.into());
    }
    parts.extend(hypothesis.layout.is_upside_down.then(|| "rows from the bottom".into()));
    parts.extend(
        (hypothesis.codec.detail == Detail::TowardZero).then(|| "truncated towards zero".into()),
    );
    if let Detail::Decoder(decoder) = hypothesis.codec.detail {
        parts.push(format!("decoded as {decoder}"));
    }
    parts.extend(
        (hypothesis.codec.detail == Detail::RawTexel)
            .then(|| "the texel is taken for the normal".into()),
    );
    let space = if parts.is_empty() { "standard".into() } else { parts.join(", ") };
    hypothesis.codec.quirks.describe().fold(space, |text, quirk| text + "; " + quirk)
}

pub fn alternatives(decision: &Decision) -> Vec<&'static str> {
    let survivors = &decision.ranked[..decision.survivors];
    let Some(best) = survivors.first().map(|it| it.hypothesis.codec) else { return Vec::new() };
    let fits = |&encoding: &&'static Encoding| {
        let is_alike = |scored: &Scored| {
            (scored.hypothesis.codec.encoding, scored.hypothesis.codec.fault)
                == (Some(encoding), best.fault)
        };
        Some(encoding) != best.encoding && survivors.iter().any(is_alike)
    };
    <&Encoding>::all().filter(fits).map(|it| it.name).collect()
}

/// A fault is ruled out only if it was scored, and did not fit as well.
pub fn untested(data: &Observations, decision: &Decision) -> Vec<&'static Fault> {
    let Some(best) = decision.ranked.first().map(|it| &it.hypothesis) else { return Vec::new() };
    let has = |among: &[Scored], fault| {
        among
            .iter()
            .any(|it| (it.hypothesis.codec.fault, it.hypothesis.extent) == (fault, Extent::Whole))
    };
    let (survivors, others) = decision.ranked.split_at(decision.survivors);
    let is_untested = |&fault: &&'static Fault| match best.codec.encoding {
        _ if fault == best.codec.fault || *fault == NEGATED => false,
        Some(_) if best.codec.can_have(fault) => {
            !has(others, fault)
                || has(survivors, fault)
                || best.skips_decoder() && fault.is_of_decoder()
        }
        Some(_) => has(survivors, fault),
        // A round trip shows every fault of a codec, but not of the sampler before it.
        None => matches!(fault.injection, Injection::Filter) && !data.is_frame(),
    };
    data.known.faults.iter().copied().filter(is_untested).collect()
}
