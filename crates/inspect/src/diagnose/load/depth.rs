//! The route from a buffer and its depth, whose slopes give the surfaces' normals.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{DVec2, IVec2, dvec2};

use crate::{
    diagnose::model::{
        Camera, DepthKind, Input, Known, Noise, Observations, Sample, Slope, Source, Texture,
    },
    io::npy::Element,
};

const MAX_SAMPLES: usize = 60_000;
/// How much a slope may change across a pixel, in radians: on a curve, and on a surface that is
/// measured from one side only. More is an edge or a crease.
const CURVED: f64 = 0.3;
const FLAT: f64 = 0.03;
/// A neighbour that is this many slopes from where the surface would be lies on another.
const JUMP: f64 = 10.0;

/// A depth buffer's samples, which several targets may share.
pub struct Surfaces {
    samples: Vec<Sample>,
    source: Source,
}

struct Depths<'a> {
    texture: &'a Texture,
    values: Vec<f64>,
    is_surface: Arc<[bool]>,
    /// The likeliest, by which edges are found.
    kind: DepthKind,
    /// How far apart the pixels of a difference are, and the least difference that the format shows.
    spacing: i32,
    quantum: f64,
}

impl Surfaces {
    pub fn new(texture: &Texture, fov_deg: Option<f64>) -> Result<Self> {
        ensure!(texture.width > 1, "it is a list, not an image");
        // A typeless or integer target of 32 bits holds a float's bits.
        let is_word = texture.element == Element::Unsigned(32);
        let value = |pixel| if is_word { texture.value(pixel, 0) } else { texture.texel(pixel, 0) };
        let mut values: Vec<_> = (0..texture.area()).map(value).collect();
        let count = |is: fn(f64) -> bool| values.iter().filter(|&&depth| is(depth)).count();
        let (zeros, ones) = (count(|depth| depth == 0.0), count(|depth| depth == 1.0));
        // View-space z is negative in front of a right-handed camera.
        if count(|depth| depth < 0.0) > count(|depth| depth > 0.0 && depth != 1.0) {
            values.iter_mut().for_each(|depth| *depth = -*depth);
        }
        let highest = values.iter().copied().filter(|depth| depth.is_finite()).fold(1.0, f64::max);
        let is_surface: Arc<[_]> =
            values.iter().map(|&depth| depth > 0.0 && depth < highest).collect();
        let pixels =
            super::some_of((0..values.len()).filter(|&it| is_surface[it]).collect(), MAX_SAMPLES);

        // The kind that the clear value suggests comes first.
        use DepthKind::*;
        let is_reversed =
            zeros > ones || zeros == ones && pixels.first().is_some_and(|&it| values[it] < 0.5);
        let kinds: &[_] = match is_reversed {
            _ if highest > 1.0 => &[Linear, Distance],
            true => &[Reversed, Standard, Linear, Distance],
            false => &[Standard, Reversed, Linear, Distance],
        };
        let (spacing, quantum) = match texture.element {
            Element::Unsigned(bits @ ..=16) => (5, 0.5_f64.powi(bits as i32)),
            Element::Float(16) => (5, 5e-4),
            _ => (2, 1e-7),
        };
        let depths = Depths { texture, values, is_surface, kind: kinds[0], spacing, quantum };
        let sample = |pixel| {
            Some(Sample { pixel, input: Input::Surface(depths.slope(pixel)?), output: None })
        };
        let samples: Vec<_> = pixels.into_iter().filter_map(sample).collect();

        let cameras = kinds.iter().flat_map(|&kind| {
            let farthest = samples
                .iter()
                .map(|it| kind.inverse(depths.values[it.pixel]))
                .fold(f64::MAX, f64::min);
            Camera::guesses(kind, farthest, texture.height, fov_deg)
        });
        let source = Source::Depth { cameras: cameras.collect(), is_surface: depths.is_surface };
        Ok(Self { samples, source })
    }

    pub fn observe(&self, buffer: Texture, known: Known) -> Observations {
        Observations::new(
            Arc::new(buffer),
            self.samples.clone(),
            self.source.clone(),
            Noise::Statistical,
            known,
        )
    }
}

impl Depths<'_> {
    /// From both sides if it can be. A small object curves too much over the full spacing.
    fn slope(&self, pixel: usize) -> Option<Slope> {
        let spacings = [self.spacing, (self.spacing + 1) / 2].into_iter();
        let mut central = spacings.map(|spacing| {
            [
                self.stencil(pixel, IVec2::X * spacing, 0),
                self.stencil(pixel, IVec2::NEG_Y * spacing, 0),
            ]
        });
        let inside = central
            .find_map(|[across, up]| Some([across?, up?]).filter(|it| self.is_smooth(it, CURVED)));
        let [across, up] = inside.or_else(|| self.beside_jump(pixel))?;
        let gradient = |of: fn(f64) -> f64| dvec2(across.slope(of), up.slope(of));
        Some(Slope {
            position: self.texture.position(pixel),
            depth: self.values[pixel],
            gradients: [gradient(|depth| depth), gradient(f64::recip)],
            is_edge: inside.is_none(),
        })
    }

    /// For the last pixel of a flat surface, where a resolve blends two. At a crease it could be on either.
    fn beside_jump(&self, pixel: usize) -> Option<[Stencil; 2]> {
        let inverse = |depth| self.kind.inverse(depth);
        let one_sided = |axis: IVec2, side: i32| {
            let stencil = self.stencil(pixel, axis * ((self.spacing + 1) / 2), side)?;
            let (beyond, here) =
                (self.texture.beside(pixel, -side * axis), inverse(self.values[pixel]));
            let usual =
                stencil.slope(inverse).hypot(here / self.texture.height as f64) + self.quantum;
            let is_jump = !self.is_surface[beyond]
                || (inverse(self.values[beyond]) - here).abs() > JUMP * usual;
            is_jump.then_some(stencil)
        };
        let along = |axis: IVec2| {
            let central = || self.stencil(pixel, axis * ((self.spacing + 1) / 2), 0);
            one_sided(axis, 1).or(one_sided(axis, -1)).or_else(central)
        };
        Some([along(IVec2::X)?, along(IVec2::NEG_Y)?]).filter(|it| self.is_smooth(it, FLAT))
    }

    /// Three depths, `step` apart, whose middle one is `shift` steps from the pixel.
    fn stencil(&self, pixel: usize, step: IVec2, shift: i32) -> Option<Stencil> {
        let Texture { width, height, .. } = *self.texture;
        let depth = |steps: i32| {
            let at =
                IVec2::new((pixel % width) as i32, (pixel / width) as i32) + (steps + shift) * step;
            let is_inside = at.min_element() >= 0 && at.x < width as i32 && at.y < height as i32;
            let at = is_inside.then(|| at.y as usize * width + at.x as usize)?;
            self.is_surface[at].then(|| self.values[at])
        };
        Some(Stencil {
            depths: [depth(-1)?, depth(0)?, depth(1)?],
            spacing: step.abs().max_element().into(),
        })
    }

    fn is_smooth(&self, stencils: &[Stencil; 2], most: f64) -> bool {
        let inverse = |depth| self.kind.inverse(depth);
        let bend = |stencil: &Stencil| {
            let [before, here, after] = stencil.depths.map(inverse);
            (before + after - 2.0 * here).abs() / stencil.spacing
        };
        let steepness = DVec2::from(stencils.map(|it| it.slope(inverse))).length();
        let head_on = inverse(stencils[0].depths[1]) / self.texture.height as f64;
        stencils.iter().map(bend).sum::<f64>() <= most * steepness.hypot(head_on) + self.quantum
    }
}

#[derive(Clone, Copy)]
struct Stencil {
    depths: [f64; 3],
    spacing: f64,
}

impl Stencil {
    fn slope(&self, of: impl Fn(f64) -> f64) -> f64 {
        (of(self.depths[2]) - of(self.depths[0])) / (2.0 * self.spacing)
    }
}
