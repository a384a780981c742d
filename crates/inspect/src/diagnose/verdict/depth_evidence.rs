//! The evidence of the statistical test, for data that has only its depth buffer as a reference.

use super::{
    decide::{Claims, Evidence, Mismatch, Objection},
    doubts::Doubt,
    ranking::Ranking,
    score::{Scored, allowed_outliers},
    space, systematic,
    thresholds::*,
};
use crate::diagnose::model::{Camera, Observations, Outcome, Status};

pub struct DepthEvidence<'a>(pub Ranking<'a>);

impl Evidence for DepthEvidence<'_> {
    fn doubt_about_power(&self) -> Option<Doubt> {
        self.0.doubt_about_directions(DEPTH_DIRECTIONS)
    }

    /// A normal map cannot turn a normal into its surface, nor leave a pixel unwritten.
    fn mismatch(&self) -> Option<Mismatch> {
        let Ranking { data, ranked, survivors } = self.0;
        let may_be_mapped = |nearest: &Scored| {
            let is_impossible = |outcome: &&Outcome| {
                !outcome.faces_outwards() || nearest.hypothesis.is_cleared(data, outcome.sample)
            };
            let impossible = nearest.with_status(Status::Outlier).filter(is_impossible);
            !nearest.hypothesis.codec.is_faulty() && impossible.count() <= allowed_outliers(data)
        };
        let is_off_surface = || ranked.first().is_some_and(may_be_mapped);
        survivors
            .is_empty()
            .then(|| if is_off_surface() { Mismatch::OffSurface } else { Mismatch::NoSurvivor })
    }

    fn claims(&self) -> Result<Claims, Doubt> {
        let (ranking, data, best) = (self.0, self.0.data, &self.0.survivors[0]);
        let pose = best.hypothesis.pose;
        let [surely, at_most] =
            systematic::ambiguity(&best.hypothesis, data, &best.outcomes[..data.spread]);
        let is_implausible =
            |camera: Camera| !camera.is_fov_given && !FOV_DEG.contains(&camera.fov_deg());
        let is_off_centre =
            |camera: Camera| camera.centre.length() > OFF_CENTRE * data.texture.height as f64;
        let is_pinned_down = surely <= AMBIGUITY[0] && at_most <= AMBIGUITY[1];
        let doubts = [
            pose.camera.is_some_and(is_off_centre).then_some(Doubt::OffCentre),
            pose.camera.is_some_and(is_implausible).then_some(Doubt::ImplausibleCamera),
            (pose.noise_scale > MAX_NOISE).then_some(Doubt::StrongNormalMaps),
            ranking.conflict(),
            (!is_pinned_down).then_some(Doubt::AmbiguousEncoding(at_most)),
            ranking.doubt_about_fault(FAULT_DIRECTIONS[1]),
            (ranking.loses_normals() || may_drop_sign(data, best))
                .then_some(Doubt::NoLowerHemisphere),
        ];
        let blind_below = Some(at_most.max(best.max_bias()));
        doubts.into_iter().flatten().next().map_or_else(|| ranking.claims(blind_below), Err)
    }

    /// A tilted mesh raises the fitted noise scale, and so could hide behind it.
    fn objection(&self) -> Option<Objection> {
        let is_blind = self.0.survivors[0].max_bias() > MAX_UNSEEN_BIAS;
        is_blind.then_some(Objection::Doubt(Doubt::StrongNormalMaps)).or_else(|| self.0.objection())
    }
}

/// An encoder that drops the sign of z mirrors the normals that face -Z, as a left-handed space does.
fn may_drop_sign(data: &Observations, best: &Scored) -> bool {
    let (hypothesis, lower) =
        (&best.hypothesis, best.outcomes.iter().filter(|it| it.measured.z < -0.1));
    hypothesis.layout.channels.count() == 2
        && hypothesis.pose.basis.is_mirrored()
        && !space::is_view_space(hypothesis)
        && lower.count() <= allowed_outliers(data)
}
