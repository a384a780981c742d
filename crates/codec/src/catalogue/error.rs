//! Angular error, its summary over many normals, and the least that a number of bits allows.

use glam::DVec3;
use serde::Serialize;

use super::Domain;

/// The angle between two directions. `acos(a . b)` would lose the small angles that matter here.
/// A decoder that returns zero or NaN is as wrong as can be.
pub fn angle_deg(truth: DVec3, decoded: DVec3) -> f64 {
    if decoded == DVec3::ZERO || !decoded.is_finite() {
        return 180.0;
    }
    truth.cross(decoded).length().atan2(truth.dot(decoded)).to_degrees()
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ErrorSummary {
    pub mean_deg: f64,
    pub rms_deg: f64,
    pub p99_deg: f64,
    pub max_deg: f64,
    pub max_length_error: f64,
    /// The true normal with the largest error.
    #[serde(skip)]
    pub worst: DVec3,
    #[serde(skip)]
    pub count: usize,
}

impl ErrorSummary {
    /// Summarises pairs of a true and a decoded normal.
    pub fn of(pairs: impl IntoIterator<Item = (DVec3, DVec3)>) -> Self {
        let mut tally = Tally::default();
        tally.extend(pairs);
        tally.summary()
    }
}

/// Errors as they come in.
#[derive(Default)]
pub struct Tally {
    extremes: ErrorSummary,
    angles: Vec<f64>,
}

impl Tally {
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = (DVec3, DVec3)>) {
        let extremes = &mut self.extremes;
        for (truth, decoded) in pairs {
            let angle = angle_deg(truth, decoded);
            if angle >= extremes.max_deg {
                (extremes.max_deg, extremes.worst) = (angle, truth);
            }
            let length = if decoded.is_finite() { decoded.length() } else { 0.0 };
            extremes.max_length_error = extremes.max_length_error.max((length - 1.0).abs());
            self.angles.push(angle);
        }
    }

    /// With no pairs, all is zero.
    pub fn summary(mut self) -> ErrorSummary {
        let count = self.angles.len();
        if count == 0 {
            return self.extremes;
        }
        let mean = |of: fn(&f64) -> f64| self.angles.iter().map(of).sum::<f64>() / count as f64;
        ErrorSummary {
            mean_deg: mean(|angle| *angle),
            rms_deg: mean(|angle| angle * angle).sqrt(),
            p99_deg: *self
                .angles
                .select_nth_unstable_by((count * 99).div_ceil(100) - 1, f64::total_cmp)
                .1,
            count,
            ..self.extremes
        }
    }
}

/// No set of codes has a smaller worst case than a tiling of the domain by regular hexagons.
pub fn lower_bound_max_deg(bits: u32, domain: Domain) -> f64 {
    let area_per_code = domain.solid_angle() / f64::from(bits).exp2();
    // A hexagon of circumradius r has the area 3 sqrt(3) r^2 / 2.
    (area_per_code / (1.5 * 3f64.sqrt())).sqrt().to_degrees()
}

/// The mean distance to the centre of one of those hexagons.
pub fn lower_bound_mean_deg(bits: u32, domain: Domain) -> f64 {
    lower_bound_max_deg(bits, domain) * (1.0 / 3.0 + 3f64.ln() / 4.0)
}
