//! The steps of a codec that a fault can replace, in f64.

use glam::DVec4;

use super::{
    f64s,
    format::{Format, Kind, round_even},
};

#[derive(Clone, Copy)]
pub struct Steps {
    pub format: &'static Format,
    /// Which kind's remap is used.
    pub remap: Kind,
    pub negates: bool,
    pub fold: fn([f64; 3]) -> [f64; 2],
    /// A scale and an offset of the signed values, for an engine that places its codes differently.
    pub regrid: Option<[f64; 2]>,
    pub to_target: fn(Kind, DVec4) -> DVec4,
    /// What happens to a written value on its way to the target.
    pub export: fn(f64) -> f64,
    /// The inverse of a faulty `export`. No decoder applies it.
    pub recover: fn(f64) -> f64,
    pub round: fn(f64) -> f64,
    pub extends_sign: bool,
    pub sample: fn(DVec4) -> DVec4,
    pub from_target: fn(Kind, DVec4) -> DVec4,
    pub unfold: fn([f64; 2]) -> [f64; 3],
    pub clamps_root: bool,
    pub normalizes: bool,
}

impl Steps {
    pub fn correct(format: &'static Format) -> Self {
        Self {
            format,
            remap: format.remap(),
            negates: false,
            fold: f64s::steps::fold,
            regrid: None,
            to_target: |kind, e| if kind == Kind::Unorm { (e + 1.0) / 2.0 } else { e },
            export: |value| value,
            recover: |value| value,
            round: round_even,
            extends_sign: true,
            sample: |texel| texel,
            from_target,
            unfold: f64s::steps::unfold,
            clamps_root: true,
            normalizes: true,
        }
    }

    /// As on AMD, where a shader's output is cut to a 16-bit float on its way to a narrow target.
    pub fn through_half(self) -> Self {
        use f64s::channel::half_spacing;
        Self { export: |value| (value / half_spacing(value)).trunc() * half_spacing(value), ..self }
    }

    /// With Stubbe's unfold, which moves each component towards 0 by saturate(-z).
    pub fn saturating(self) -> Self {
        use f64s::steps::{height_over, sgn};
        let unfold = |[u, v]: [f64; 2]| {
            let z = height_over(u, v);
            let depth = (-z).clamp(0.0, 1.0);
            [u - depth * sgn(u), v - depth * sgn(v), z]
        };
        Self { unfold, ..self }
    }

    pub fn channel(&self) -> f64s::channel::Channel {
        f64s::channel::Channel { codes_per_unit: self.format.grid() }
    }

    pub fn unfolded(&self, [u, v, _]: [f64; 3]) -> [f64; 3] {
        (self.unfold)([u, v])
    }

    /// The best code for `n` around the point `p` of the octahedron.
    pub fn search(&self, n: [f64; 3], p: [f64; 3], decode: fn([f64; 2]) -> [f64; 3]) -> [f64; 3] {
        padded(f64s::steps::best_of_four(n, (self.fold)(p), self.channel(), decode))
    }
}

pub fn from_target(kind: Kind, texel: DVec4) -> DVec4 {
    if kind == Kind::Unorm { 2.0 * texel - 1.0 } else { texel }
}

pub fn padded([u, v]: [f64; 2]) -> [f64; 3] {
    [u, v, 0.0]
}
