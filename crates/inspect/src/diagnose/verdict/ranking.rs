//! Ranked hypotheses about a codec, and the doubts that apply to them whichever test ranked them.

use foldhash::HashSet;
use glam::{DVec3, DVec4};

use super::{
    decide::{Claims, Mismatch, Objection, TestedStage, Verdict, decide},
    depth_evidence::DepthEvidence,
    doubts::Doubt,
    exact_evidence::ExactEvidence,
    rank::rank,
    score::{Scored, allowed_outliers},
    space,
    thresholds::*,
};
use crate::{
    catalogue::{
        Encoding, Fault,
        engine_faults::{HEMISPHERE_ONLY, NOT_FINITE, ROWS_FLIPPED},
    },
    diagnose::model::{
        Extent, Hypothesis, Observations, Path, Sample, Source, Status, count_directions,
    },
};

pub struct Decision<'a> {
    pub verdict: Verdict,
    /// The best first.
    pub ranked: Vec<Scored<'a>>,
    /// How many of them survive, and fit alike.
    pub survivors: usize,
}

#[derive(Clone, Copy)]
pub struct Ranking<'a> {
    pub data: &'a Observations,
    pub ranked: &'a [Scored<'a>],
    pub survivors: &'a [Scored<'a>],
}

impl<'a> Decision<'a> {
    pub fn among(data: &'a Observations, candidates: &[Hypothesis]) -> Self {
        let (ranked, survivors) = rank(data, candidates);
        // NaNs that no hypothesis predicts are a fault of their own.
        let lacks_only_nans =
            |best: &Scored| best.holds_where_finite && has_unpredicted_nans(data, &best.hypothesis);
        let survivors = survivors.max(ranked.first().is_some_and(lacks_only_nans).into());
        let ranking = Ranking { data, ranked: &ranked, survivors: &ranked[..survivors] };
        let verdict = match data.is_statistical() {
            true => decide(&DepthEvidence(ranking)),
            false => decide(&ExactEvidence(ranking)),
        };
        Self { verdict, ranked, survivors }
    }
}

impl Ranking<'_> {
    /// Whether the data has that many directions, that far apart.
    pub fn doubt_about_directions(self, (min_count, separation): (usize, f64)) -> Option<Doubt> {
        let data = self.data;
        match data.source {
            Source::Pixels => return None,
            _ if data.texture.is_blank() => return Some(Doubt::Blank),
            Source::Alone => return Some(Doubt::NoGeometry),
            _ => {}
        }
        let fitted = self.survivors.first().and_then(|best| best.hypothesis.pose.camera);
        let fitted = fitted.filter(|camera| FOV_DEG.contains(&camera.fov_deg()));
        let camera = fitted.as_ref().or(data.cameras().first());
        let normals =
            data.first(data.spread).iter().filter_map(|sample| sample.input.normal(camera));
        let count = count_directions(normals, separation);
        (count < min_count).then_some(Doubt::FewDirections(count))
    }

    pub fn conflict(self) -> Option<Doubt> {
        self.survivors
            .iter()
            .position(|other| conflicts(other, &self.survivors[0], self.data))
            .map(Doubt::Conflict)
    }

    /// Whether the best survivor's fault changes too few directions to be sure of.
    pub fn doubt_about_fault(self, min_directions: (usize, f64)) -> Option<Doubt> {
        let (data, best) = (self.data, &self.survivors[0]);
        let is_weak =
            || !best.affects(data, min_directions) || ignores_codes(data, &best.hypothesis);
        (best.hypothesis.codec.is_faulty() && is_weak()).then_some(Doubt::FaultOnFewDirections)
    }

    /// Whether the best survivor is given normals that its encoding cannot hold.
    pub fn loses_normals(self) -> bool {
        let best = &self.survivors[0];
        best.outcomes.iter().filter(|outcome| best.hypothesis.loses(outcome.sample)).count()
            > allowed_outliers(self.data)
    }

    /// What the best survivor says, unless the way that it is stored leaves that open.
    pub fn claims(self, blind_below: Option<f64>) -> Result<Claims, Doubt> {
        let (data, best, loses_normals) =
            (self.data, &self.survivors[0].hypothesis, self.loses_normals());
        let keeps_length = best.codec.is(Encoding::stores_vector)
            && !best.codec.reference(Path::Faulty).normalizes();
        if loses_normals && sign_may_be_elsewhere(data, best) {
            return Err(Doubt::SignMayBeElsewhere);
        } else if data.texture.is_srgb && best.codec.fault.name == "gamma" {
            return Err(Doubt::SrgbTarget);
        } else if keeps_length && !data.known.is_decoded && data.is_frame() {
            return Err(Doubt::MayBeTexels);
        } else if keeps_length && matches!(data.source, Source::RoundTrip) {
            return Err(Doubt::MayNotBeNormals);
        }
        let faults = [
            (best.codec.is_faulty(), best.codec.fault),
            (loses_normals, &HEMISPHERE_ONLY),
            (best.layout.is_upside_down, &ROWS_FLIPPED),
            (has_unpredicted_nans(data, best), &NOT_FINITE),
        ];
        let stages = [
            (data.has_inputs(), TestedStage::Encoder),
            (best.tests_decoder(data), TestedStage::Decoder),
        ];
        Ok(Claims {
            faults: faults.into_iter().filter_map(|(has, fault)| has.then_some(fault)).collect(),
            tested: stages
                .into_iter()
                .filter_map(|(is_tested, stage)| is_tested.then_some(stage))
                .collect(),
            blind_below,
        })
    }

    /// Healthy data also returns each input, in the space that it had.
    pub fn objection(self) -> Option<Objection> {
        let (data, best) = (self.data, &self.survivors[0].hypothesis);
        let is_lost =
            |sample: &&Sample| best.pose.input(sample).is_some_and(|n| !best.codec.returns(n));
        if data.first(2000).iter().filter(is_lost).count() > allowed_outliers(data) {
            return Some(Objection::Mismatch(Mismatch::NoRoundTrip));
        }
        let changes_axes = best.tests_decoder(data) && best.pose.basis.changes_space();
        let doubt = about_health(data, self.survivors).map(Objection::Doubt);
        doubt.or(changes_axes.then_some(Objection::Mismatch(Mismatch::Axes)))
    }
}

/// In a frame, or in what a codec returns.
fn has_unpredicted_nans(data: &Observations, hypothesis: &Hypothesis) -> bool {
    let returns_nan = |sample: &Sample| sample.output.is_some_and(|n| !n.is_finite());
    !hypothesis.codec.is_faulty()
        && (matches!(data.source, Source::RoundTrip) && data.samples.iter().any(returns_nan)
            || !data.non_finite_pixels(&hypothesis.layout).is_empty())
}

/// Whether a survivor with no fault could still be wrong.
fn about_health(data: &Observations, survivors: &[Scored]) -> Option<Doubt> {
    let (best, hypothesis) = (&survivors[0], &survivors[0].hypothesis);
    let survives = |fault: &&'static Fault| {
        let mut whole =
            survivors.iter().map(|it| &it.hypothesis).filter(|it| it.extent == Extent::Whole);
        fault.is_of_decoder() && whole.any(|it| it.codec.fault == *fault && it.codec.is_large)
    };
    let unproven: Vec<_> = Fault::of_codecs().filter(survives).collect();
    let results = || best.outcomes.iter().map(|it| it.measured);
    let (is_unknown, sees_decoder) =
        (hypothesis.codec.encoding.is_none(), hypothesis.sees_decoder(data));
    // Nothing is known of how an unknown decoder goes wrong, so it must be seen in every octant.
    let octants =
        || results().filter(|n| n.abs().min_element() > 0.1).map(|n| n.cmplt(DVec3::ZERO));
    let is_unproven = match is_unknown {
        true => data.known.is_decoded && octants().collect::<HashSet<_>>().len() < 8,
        false => sees_decoder && !unproven.is_empty(),
    };
    let is_exact = || best.outcomes.iter().all(|it| it.measured.distance(it.predicted) < 1e-6);
    let doubts = [
        (is_unknown && data.is_frame() && is_exact()).then_some(Doubt::NeverStored),
        (matches!(data.source, Source::Shaders) && !sees_decoder).then_some(Doubt::DecoderNotSeen),
        is_unproven.then_some(Doubt::DecoderUnproven(unproven)),
    ];
    doubts.into_iter().flatten().next().or_else(|| space::doubt(data, hypothesis))
}

fn conflicts(other: &Scored, best: &Scored, data: &Observations) -> bool {
    let (own, its) = (&best.hypothesis, &other.hypothesis);
    // A fault that changes nothing here is only untested.
    let affected = other.count(Status::Affected);
    let shows = match its.extent {
        Extent::Whole => affected > allowed_outliers(data),
        Extent::Part => {
            affected >= 5.max(4 * other.count(Status::Outlier))
                && other.affects(data, FAULT_DIRECTIONS[0])
        }
    };
    let is_same_place = own.layout.channels == its.layout.channels
        || own.layout.extends(&its.layout)
        || its.layout.extends(&own.layout);
    own.layout.is_upside_down != its.layout.is_upside_down
        || own.codec.fault != its.codec.fault && (own.codec.is_faulty() || shows)
        || own.codec.is_faulty() && !is_same_place
}

/// Whether a decoder gives each sample's result for other codes too, as one that clamps them does.
fn ignores_codes(data: &Observations, hypothesis: &Hypothesis) -> bool {
    let (decoder, step) =
        (hypothesis.codec.reference(Path::Faulty), 0.02 * hypothesis.codec.format.code_max());
    let ignores = |codes| {
        [DVec4::X, DVec4::Y]
            .iter()
            .all(|way| decoder.load(codes + way * step).distance(decoder.load(codes)) < 1e-6)
    };
    !data.has_inputs()
        && data.samples.iter().all(|sample| ignores(hypothesis.codes(data, sample.pixel)))
}

/// Whether some bit outside the layout tells the two hemispheres apart, or a clamp may have emptied it.
fn sign_may_be_elsewhere(data: &Observations, hypothesis: &Hypothesis) -> bool {
    let is_lower = |sample: &Sample| {
        Some((sample.pixel, hypothesis.pose.input(sample).filter(|n| n.z.abs() > 0.05)?.z < 0.0))
    };
    let samples: Vec<_> = data.first(500).iter().filter_map(is_lower).collect();
    let tells = |(channel, bit): (usize, u32)| {
        let agrees = |&&(pixel, is_lower): &&(usize, bool)| {
            (data.texture.word(pixel, channel) >> bit & 1 == 1) == is_lower
        };
        let count = samples.iter().filter(agrees).count();
        100 * count.min(samples.len() - count) <= samples.len()
    };
    let mut bits =
        (0..data.texture.channels).flat_map(|channel| (0..32).map(move |bit| (channel, bit)));
    let may_be_empty = hypothesis.codec.is_lossy && !hypothesis.codec.fault.is_of_decoder()
        || samples.iter().all(|it| it.1);
    let has_spare_channel = data.texture.channels > hypothesis.layout.channels.count();
    // A decoder that was seen has shown what becomes of the sign.
    !hypothesis.sees_decoder(data) && if may_be_empty { has_spare_channel } else { bits.any(tells) }
}
