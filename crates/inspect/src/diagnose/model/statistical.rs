//! The statistical test: normals scatter around their surfaces' by a noise scale that is fitted.

use glam::{DVec3, DVec4};

use super::{
    Extent, Hypothesis, Observations, Outcome, Path, Pose, Sample, Status, bounded::distance, ring,
};
use crate::catalogue::Encoding;

/// The distance between unit vectors that few normal maps reach: about 35 degrees.
const OUTLIER: f64 = 0.6;
/// How far a stored unit vector's length may be from 1. Eight bits under the sRGB curve need 0.02.
const LENGTH: f64 = 0.03;

/// The distance that an inlier hardly ever reaches. Three medians are 3.5 standard deviations of
/// Gaussian noise, and the constant is for the error of normals that come from depth.
pub fn significant(pose: &Pose) -> f64 {
    0.1 + 3.0 * pose.noise_scale
}

/// What a sample holds, under one path.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub direction: DVec3,
    /// `None` if the codec allows any length.
    pub has_valid_length: Option<bool>,
}

pub fn measure(
    hypothesis: &Hypothesis,
    data: &Observations,
    sample: &Sample,
    path: Path,
) -> Measurement {
    let vector = hypothesis.measured(data, sample, path);
    let (reference, length) = (hypothesis.codec.reference(path), vector.length());
    let tolerance = LENGTH + hypothesis.layout.precision();
    let has_valid_length = if !hypothesis.predicts_codes() && reference.normalizes() {
        Some((length - 1.0).abs() < tolerance)
    } else if !hypothesis.predicts_codes() {
        // A decoder that does not normalise has a length of its own for each direction.
        let own = reference.load(reference.store(vector.normalize_or(DVec3::Z))).length();
        Some((length - own).abs() < 0.003 + hypothesis.layout.precision())
    } else if hypothesis.codec.is(|it| it.stores_vector() && !it.searches()) {
        let is_clamped = keeps_length(hypothesis, path)
            && hypothesis.codes(data, sample.pixel).truncate().min_element() == 0.0;
        Some(length < 1.0 + tolerance && (is_clamped || length > 1.0 - tolerance))
    } else {
        None
    };
    Measurement { direction: compared(hypothesis, path, vector), has_valid_length }
}

/// The direction that a path gives the input `n`, with rounding left out where it can be.
pub fn predict(hypothesis: &Hypothesis, pose: &Pose, path: Path, n: DVec3) -> DVec3 {
    let is_undone = hypothesis.predicts_codes() && !hypothesis.codec.is_lossy;
    if path == Path::Correct || !hypothesis.codec.is_large || is_undone {
        return hypothesis.ideal(&pose.basis, n);
    }
    compared(
        hypothesis,
        path,
        hypothesis.result_of(&pose.basis, path, hypothesis.codec.reference(path).store(n)),
    )
}

pub fn compare<'s>(
    hypothesis: &Hypothesis,
    data: &Observations,
    sample: &'s Sample,
) -> Outcome<'s> {
    let n = hypothesis.pose.input(sample).unwrap_or_default();
    // A cleared pixel decodes to some direction too, and is right only if its surface faces just so.
    let tolerance = significant(&hypothesis.pose).max(
        if hypothesis.is_cleared(data, sample) && !hypothesis.codec.is_lossy {
            0.0
        } else {
            OUTLIER
        },
    );
    let along = |path| {
        let Measurement { direction: measured, has_valid_length } =
            measure(hypothesis, data, sample, path);
        let predicted = nearest_prediction(hypothesis, path, n, measured);
        let residual =
            if has_valid_length == Some(false) { 4.0 } else { distance(predicted, measured) };
        let status = if residual > tolerance { Status::Outlier } else { Status::Inlier };
        (Outcome { sample, predicted, measured, path, status }, residual)
    };
    let (correct, without_fault) = along(Path::Correct);
    if !hypothesis.codec.is_faulty() {
        return correct;
    }
    let (faulty, residual) = along(Path::Faulty);
    let is_needed = without_fault > significant(&hypothesis.pose).max(2.0 * residual);
    match hypothesis.extent {
        _ if is_needed && faulty.is_explained() => Outcome { status: Status::Affected, ..faulty },
        Extent::Part if without_fault <= residual => correct,
        _ => faulty,
    }
}

/// Whether the codes that a clamp should make exactly 0 often are. By directions alone, any channel
/// of small values would pass for a clamped one.
pub fn has_its_zeros(hypothesis: &Hypothesis, data: &Observations, outcomes: &[Outcome]) -> bool {
    let clamps = hypothesis.predicts_codes()
        && hypothesis.codec.is_lossy
        && hypothesis.codec.is(Encoding::stores_coordinates);
    let codes = |outcome: &Outcome| -> Option<[DVec4; 2]> {
        let predicted =
            hypothesis.codec.reference(Path::Faulty).store(hypothesis.pose.input(outcome.sample)?);
        (clamps && outcome.path == Path::Faulty)
            .then(|| [predicted, hypothesis.codes(data, outcome.sample.pixel)])
    };
    let pairs: Vec<_> = outcomes.iter().filter_map(codes).collect();
    (0..hypothesis.layout.channels.count()).all(|channel| {
        let clamped = || pairs.iter().filter(|[predicted, _]| predicted[channel] == 0.0);
        let zeros = clamped().filter(|[_, stored]| stored[channel] == 0.0).count();
        10 * clamped().count() < pairs.len() || 3 * zeros >= clamped().count()
    })
}

/// A lossy fault has seams, and the least noise takes a wall that faces one to its other side. So
/// this is the prediction for `n`, or for a normal within the noise that comes much nearer.
fn nearest_prediction(hypothesis: &Hypothesis, path: Path, n: DVec3, measured: DVec3) -> DVec3 {
    let own = predict(hypothesis, &hypothesis.pose, path, n);
    if path == Path::Correct || !hypothesis.codec.is_lossy || own.distance(measured) < OUTLIER / 2.0
    {
        return own;
    }
    let radius = 0.03 + 2.0 * hypothesis.pose.noise_scale;
    ring(n, 7)
        .map(|way| predict(hypothesis, &hypothesis.pose, path, (n + radius * way).normalize()))
        .filter(|beyond| beyond.distance(measured) < 0.5 * own.distance(measured))
        .min_by(|a, b| a.distance(measured).total_cmp(&b.distance(measured)))
        .unwrap_or(own)
}

/// The length is all that a clamp leaves of some directions.
fn keeps_length(hypothesis: &Hypothesis, path: Path) -> bool {
    path == Path::Faulty && hypothesis.predicts_codes() && hypothesis.codec.is_lossy
}

fn compared(hypothesis: &Hypothesis, path: Path, vector: DVec3) -> DVec3 {
    if keeps_length(hypothesis, path) || vector == DVec3::ZERO {
        vector
    } else {
        vector.normalize()
    }
}
