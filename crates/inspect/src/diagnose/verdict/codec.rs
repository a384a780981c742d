//! What ranked hypotheses about a codec say at each step of the decision.

use super::{
    decide::{Claims, Evidence, Mismatch, Objection, Part, Verdict, decide},
    doubts::{self, Doubt},
    rank::rank,
    score::{Scored, strays},
    systematic,
};
use crate::{
    catalogue::engine_faults::{HEMISPHERE_ONLY, ROWS_FLIPPED},
    diagnose::model::{Hypothesis, Observations, Outcome, Status},
};

pub struct Decision<'a> {
    pub verdict: Verdict,
    /// The best first.
    pub ranked: Vec<Scored<'a>>,
    /// How many of them survive, and fit alike.
    pub survivors: usize,
}

struct Ranking<'a, 'b> {
    data: &'a Observations,
    ranked: &'b [Scored<'a>],
    survivors: &'b [Scored<'a>],
}

impl<'a> Decision<'a> {
    pub fn among(data: &'a Observations, candidates: &[Hypothesis]) -> Self {
        let (ranked, survivors) = rank(data, candidates);
        let verdict = decide(&Ranking { data, ranked: &ranked, survivors: &ranked[..survivors] });
        Self { verdict, ranked, survivors }
    }
}

impl Evidence for Ranking<'_, '_> {
    fn doubt_about_power(&self) -> Option<Doubt> {
        doubts::about_power(self.data, self.survivors.first())
    }

    fn mismatch(&self) -> Option<Mismatch> {
        self.survivors.is_empty().then(|| mismatch(self.data, self.ranked.first()))
    }

    fn claims(&self) -> Result<Claims, Doubt> {
        let Self { data, survivors, .. } = *self;
        let (best, it) = (&survivors[0], &survivors[0].hypothesis);
        let ambiguity = data
            .is_statistical()
            .then(|| systematic::ambiguity(it, data, &best.outcomes[..data.spread]));
        let loses_normals =
            best.outcomes.iter().filter(|outcome| it.loses(outcome.sample)).count() > strays(data);
        if let Some(doubt) = doubts::about_name(data, survivors, ambiguity, loses_normals) {
            return Err(doubt);
        }

        let faults = [
            (it.codec.is_faulty(), it.codec.fault),
            (loses_normals, &HEMISPHERE_ONLY),
            (it.layout.is_upside_down, &ROWS_FLIPPED),
        ];
        Ok(Claims {
            faults: faults.into_iter().filter(|(has, _)| *has).map(|(_, fault)| fault).collect(),
            tested: tested(data, it),
            blind_below: ambiguity.map(|[_, most]| most.max(best.most_lean())),
        })
    }

    /// Healthy data also returns each input, in the space that it had.
    fn objection(&self) -> Option<Objection> {
        let (data, it) = (self.data, &self.survivors[0].hypothesis);
        if !data.non_finite_pixels(&it.layout).is_empty() {
            return Some(Objection::Mismatch(Mismatch::NotFinite));
        }
        let changes_axes = it.tests_decoder(data) && it.pose.basis.changes_space();
        let doubt = doubts::about_health(data, self.survivors).map(Objection::Doubt);
        doubt.or(changes_axes.then_some(Objection::Mismatch(Mismatch::Axes)))
    }
}

/// A normal map cannot turn a normal into its surface, nor leave a pixel unwritten.
fn mismatch(data: &Observations, nearest: Option<&Scored>) -> Mismatch {
    let may_be_mapped = |it: &Scored| {
        let is_impossible = |outcome: &&Outcome| {
            !outcome.faces_outwards() || it.hypothesis.is_cleared(data, outcome.sample)
        };
        let impossible = it.with_status(Status::Outlier).filter(is_impossible);
        data.is_statistical()
            && !it.hypothesis.codec.is_faulty()
            && impossible.count() <= strays(data)
    };
    if nearest.is_some_and(may_be_mapped) { Mismatch::OffSurface } else { Mismatch::NoSurvivor }
}

fn tested(data: &Observations, it: &Hypothesis) -> Vec<Part> {
    let halves = [(data.has_inputs(), Part::Encoder), (it.tests_decoder(data), Part::Decoder)];
    halves.into_iter().filter(|(is_tested, _)| *is_tested).map(|(_, half)| half).collect()
}
