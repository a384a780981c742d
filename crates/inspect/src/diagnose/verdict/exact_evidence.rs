//! The evidence of the bounded-error test, for data whose true normals are known or are not needed.

use super::{
    decide::{Claims, Evidence, Mismatch, Objection},
    doubts::Doubt,
    ranking::Ranking,
    score::Scored,
    space,
    thresholds::*,
};
use crate::{
    catalogue::engine_faults::NEGATED,
    diagnose::model::{Extent, Hypothesis, Origin, Source},
};

pub struct ExactEvidence<'a>(pub Ranking<'a>);

impl Evidence for ExactEvidence<'_> {
    fn doubt_about_power(&self) -> Option<Doubt> {
        let has_free_basis = |best: &Scored| {
            let Hypothesis { pose, codec, .. } = best.hypothesis;
            matches!(pose.basis.origin, Origin::Fitted(_))
                || codec.is_faulty() && pose.basis.complexity() > 0
        };
        let is_fitted = matches!(self.0.data.source, Source::Reference { .. })
            && self.0.survivors.first().is_some_and(has_free_basis);
        self.0.doubt_about_directions(if is_fitted { FITTED_DIRECTIONS } else { EXACT_DIRECTIONS })
    }

    fn mismatch(&self) -> Option<Mismatch> {
        self.0.survivors.is_empty().then_some(Mismatch::NoSurvivor)
    }

    fn claims(&self) -> Result<Claims, Doubt> {
        let (ranking, Hypothesis { codec, extent, pose, .. }) =
            (self.0, self.0.survivors[0].hypothesis);
        // Two faults cannot be a coincidence, even in one direction: NaNs exactly where x² + y² > 1,
        // and the exact code of the opposite normal.
        let may_be_chance = extent == Extent::Part
            && codec.is_large
            && (*codec.fault != NEGATED || codec.encoding.is_none());
        let doubts = [
            (!ranking.data.has_inputs() && !space::is_usual(pose.basis.swizzle))
                .then_some(Doubt::OtherSpace),
            ranking.conflict(),
            ranking.doubt_about_fault(if may_be_chance { FAULT_DIRECTIONS[0] } else { (0, 0.0) }),
        ];
        doubts.into_iter().flatten().next().map_or_else(|| ranking.claims(None), Err)
    }

    fn objection(&self) -> Option<Objection> {
        self.0.objection()
    }
}
