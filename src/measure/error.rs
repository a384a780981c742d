//! A mode's error over many directions, measured through the device.

use anyhow::{Result, ensure};
use glam::DVec3;

use crate::{
    catalogue::{Domain, ErrorSummary, Tally, directions, lower_bound_max_deg, probe},
    render::{Mode, RoundTrip},
};

pub const DEFAULT_SAMPLES: usize = 1_000_000;

pub enum Directions {
    /// This many, seeded, over each encoding's own domain.
    Uniform(usize),
    Given(Vec<DVec3>),
}

impl Directions {
    pub fn count(&self) -> usize {
        match self {
            Self::Uniform(count) => *count,
            Self::Given(directions) => directions.len(),
        }
    }
}

pub struct Measurement {
    pub mode: Mode,
    pub error: ErrorSummary,
    /// Over the axes, the equator and the fold's seams.
    pub special: ErrorSummary,
    /// The rest are measured only on request.
    pub visible: Option<ErrorSummary>,
    /// The inner `None` is a target that cannot be blended.
    pub blended: Option<Option<ErrorSummary>>,
    /// When the camera turns, and when it moves.
    pub motion: Option<[ErrorSummary; 2]>,
}

impl Measurement {
    pub fn lower_bound_max_deg(&self) -> f64 {
        lower_bound_max_deg(self.mode.bits(), self.mode.domain())
    }

    /// Fails if any direction is more than `limit_deg` off or gives NaN. A user's own directions are
    /// judged alone, and random ones together with the axes and the seams, which they never hit.
    pub fn check(&self, trip: &mut RoundTrip, sample: &Directions, limit_deg: f64) -> Result<()> {
        let (mode, spelt) = (&self.mode, |n: DVec3| probe::vector(&n.to_array(), 4));
        let (errors, normals) = match sample {
            Directions::Uniform(_) => {
                (vec![self.error, self.special], &directions::special(mode.domain()))
            }
            Directions::Given(given) => (vec![self.error], given),
        };
        for ErrorSummary { max_deg, worst, .. } in errors {
            ensure!(
                max_deg <= limit_deg,
                "{mode} is {max_deg:.4} degrees off at ({}), past --max-error {limit_deg}",
                spelt(worst)
            );
        }
        // A target makes 0 of NaN on some devices, which may happen to decode well.
        for batch in normals.chunks(RoundTrip::BATCH) {
            for (n, texel) in batch.iter().zip(trip.encode_only(mode, batch)?) {
                let is_nan =
                    texel.to_array()[..mode.format().channels()].iter().any(|it| it.is_nan());
                ensure!(!is_nan, "the encoder of {mode} returns NaN at ({})", spelt(*n));
            }
        }
        Ok(())
    }

    pub fn spare_bits(&self) -> u32 {
        8 * self.mode.format().bytes_per_pixel() - self.mode.bits()
    }
}

/// Sorted by bits, and then by the largest error. `advance` is told of each batch of directions.
pub fn measure(
    trip: &mut RoundTrip,
    modes: &[Mode],
    sample: &Directions,
    advance: impl Fn(usize),
) -> Result<Vec<Measurement>> {
    let mut results = Vec::new();
    for domain in [Domain::Sphere, Domain::Hemisphere] {
        let modes: Vec<_> = modes.iter().filter(|mode| mode.domain() == domain).collect();
        let directions = match sample {
            _ if modes.is_empty() => continue,
            Directions::Uniform(count) => &directions::uniform(*count, domain),
            Directions::Given(directions) => directions,
        };
        let special = directions::special(domain);
        for mode in modes {
            let error = error_over(trip, mode, directions, &advance)?;
            results.push(Measurement {
                mode: mode.clone(),
                error,
                special: error_over(trip, mode, &special, |_| {})?,
                visible: None,
                blended: None,
                motion: None,
            });
        }
    }
    results.sort_by(|a, b| {
        a.mode.bits().cmp(&b.mode.bits()).then(a.error.max_deg.total_cmp(&b.error.max_deg))
    });
    Ok(results)
}

pub fn error_over(
    trip: &mut RoundTrip,
    mode: &Mode,
    directions: &[DVec3],
    advance: impl Fn(usize),
) -> Result<ErrorSummary> {
    let mut tally = Tally::default();
    for batch in directions.chunks(RoundTrip::BATCH) {
        // The truth is what the device was given, which is f32.
        let given = batch.iter().map(|n| n.as_vec3().as_dvec3());
        tally.extend(given.zip(trip.send(mode, batch)?.decoded()?));
        advance(batch.len());
    }
    Ok(tally.summary())
}
