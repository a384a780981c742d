//! The route from a user's codec: what it made of a list of directions.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec3, DVec4};

use crate::{
    catalogue::{Domain, ErrorSummary, Format, Kind, directions, probe},
    diagnose::{
        model::{Input, Known, Noise, Observations, Sample, Source, Texture, ring},
        report::DataFinding,
        verdict::TestedStage,
    },
};

/// One entry of each list for each of [`RoundTrip::directions`].
pub struct RoundTrip {
    pub format: &'static Format,
    pub normals: Vec<DVec3>,
    /// What the encoder returned, before the target clamped and rounded it.
    pub written: Vec<DVec4>,
    pub stored: Vec<DVec4>,
    pub decoded: Vec<DVec3>,
}

impl RoundTrip {
    /// Random ones, then the axes and the seams, then rings close around the axes, where poles are.
    pub fn directions() -> Vec<DVec3> {
        let around = |axis: DVec3| {
            let radii = (1..=6).map(|at| 0.25_f64.powi(at) / 4.0);
            radii.flat_map(move |radius| {
                ring(axis, 37).map(move |way| (axis + radius * way).normalize())
            })
        };
        let mut all = directions::uniform(30_000, Domain::Sphere);
        all.extend(directions::special(Domain::Sphere));
        all.extend(directions::AXES.into_iter().flat_map(around));
        all
    }

    pub fn error(&self) -> ErrorSummary {
        ErrorSummary::of(self.normals.iter().copied().zip(self.decoded.iter().copied()))
    }

    /// Of one codec's trips through several formats, the narrowest that clamps nothing and has
    /// channels enough. More channels must halve the error to count as needed.
    pub fn narrowest(mut trips: Vec<Self>) -> Option<Self> {
        let clamps = |it: &Self| (0..it.normals.len()).any(|at| it.is_out_of_range(at));
        trips.sort_by_cached_key(|trip| {
            (clamps(trip), trip.format.kind == Kind::Float, trip.format.channels())
        });
        trips.into_iter().reduce(|best, next| {
            let is_needed = next.format.channels() > best.format.channels()
                && 2.0 * next.error().mean_deg < best.error().mean_deg;
            if is_needed && next.format.kind == best.format.kind { next } else { best }
        })
    }

    /// As if only some halves of the codec had been seen.
    pub(in crate::diagnose) fn observe(&self, halves: &[TestedStage]) -> Result<Observations> {
        let value = |code: f64| {
            if self.format.kind == Kind::Uint { f32::from_bits(code as u32) } else { code as f32 }
        };
        let codes = self
            .stored
            .iter()
            .flat_map(|it| it.to_array().map(value).into_iter().take(self.format.channels()));
        let texture = Texture::of_format([1, self.stored.len()], self.format, codes.collect())?;
        let has_inputs = halves.contains(&TestedStage::Encoder);
        let sample = |pixel: usize| Sample {
            pixel,
            input: if has_inputs { Input::Normal(self.normals[pixel]) } else { Input::Unseen },
            output: halves.contains(&TestedStage::Decoder).then(|| self.decoded[pixel]),
        };
        // A decoder alone is judged as if some of its results had been typed in: of each kind of
        // direction, and the first that is not finite.
        let broken = self.decoded.iter().position(|n| !n.is_finite());
        let (source, samples) = match has_inputs {
            true => (Source::RoundTrip, (0..self.stored.len()).map(sample).collect()),
            false => (
                Source::Pixels,
                (0..self.stored.len()).step_by(450).chain(broken).map(sample).collect(),
            ),
        };
        let noise = Noise::Bounded { input: f32::EPSILON.into(), output: f32::EPSILON.into() };
        let known = Known { format: Some(self.format), ..Known::default() };
        Ok(Observations::new(Arc::new(texture), samples, source, noise, known))
    }

    /// NaNs, and values that the format cannot hold, each with a direction that causes them.
    pub(in crate::diagnose) fn findings(&self) -> Vec<DataFinding> {
        let ([low, high], format) = (self.range(), self.format);
        let outside =
            format!("The encoder returns values outside the range of {format}, {low} to {high},");
        let checks: [(_, &str, &dyn Fn(usize) -> bool); 3] = [
            ("not-finite", "The encoder returns NaN", &|at| self.texel(at).any(f64::is_nan)),
            ("out-of-range", &outside, &|at| self.is_out_of_range(at)),
            ("not-finite", "The decoder returns NaN or infinity", &|at| {
                !self.decoded[at].is_finite()
            }),
        ];
        let total = self.normals.len();
        let found = checks.into_iter().filter_map(|(kind, what, is_bad)| {
            let bad: Vec<_> = (0..total).filter(|&at| is_bad(at)).collect();
            let normal = probe::vector(&self.normals[*bad.first()?].to_array(), 6);
            let (count, texel) = (bad.len(), probe::vector(&Vec::from_iter(self.texel(bad[0])), 4));
            let message = format!("{what} for {count} of {total} directions, such as ({normal}), which is written as ({texel}).");
            Some(DataFinding::new(kind, count as f64 / total as f64, message))
        });
        found.collect()
    }

    fn texel(&self, at: usize) -> impl Iterator<Item = f64> {
        self.written[at].to_array().into_iter().take(self.format.channels())
    }

    fn range(&self) -> [f64; 2] {
        match self.format.kind {
            Kind::Unorm => [0.0, 1.0],
            Kind::Snorm => [-1.0, 1.0],
            Kind::Float if self.format.is_unsigned_float() => [0.0, 64512.0],
            Kind::Float => [-65504.0, 65504.0],
            Kind::Uint => [0.0, f64::MAX],
        }
    }

    fn is_out_of_range(&self, at: usize) -> bool {
        let [low, high] = self.range();
        self.texel(at).any(|value| value < low - 1e-5 || value > high + 1e-5)
    }
}
