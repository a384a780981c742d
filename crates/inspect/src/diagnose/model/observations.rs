//! What a route saw of the chain: normal, encoder, codes, decoder, normal.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::{DVec3, IVec2, ivec2};

use super::{Basis, Camera, Channels, Layout, Slope, Texture, cell_of};
use crate::{
    catalogue::{Encoding, Fault, Format},
    registry::Choice,
};

/// The neighbours that a filter may blend in.
pub const DIAGONALS: [IVec2; 4] = [ivec2(-1, -1), ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1)];

pub struct Observations {
    /// Codes or decoded normals, as a hypothesis's layout says.
    pub texture: Arc<Texture>,
    /// The first `spread` cover the directions evenly, or the floor would outvote everything.
    pub samples: Vec<Sample>,
    pub spread: usize,
    pub source: Source,
    pub noise: Noise,
    pub known: Known,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub pixel: usize,
    pub input: Input,
    /// What the decoder made of the texture's codes.
    pub output: Option<DVec3>,
}

/// What went into the encoder.
#[derive(Clone, Copy)]
pub enum Input {
    Unseen,
    Normal(DVec3),
    /// Roughly the normal of this surface.
    Surface(Slope),
}

#[derive(Clone)]
pub enum Source {
    /// A buffer with nothing beside it, and so no samples.
    Alone,
    /// With the samples at the sharpest creases, where a filter would show most.
    Reference {
        texture: Arc<Texture>,
        layout: Layout,
        creases: Vec<Sample>,
        /// Whether some pixels are cleared. If none is, NaN may be what stands for the background.
        has_background: bool,
    },
    Depth {
        cameras: Vec<Camera>,
        is_surface: Arc<[bool]>,
    },
    /// A list of directions that a codec was run on.
    RoundTrip,
    /// A list of codes with their decoded normals, from the user.
    Pixels,
    /// Some pixels of a capture, in the shader debugger.
    Shaders,
}

#[derive(Clone, Copy)]
pub enum Noise {
    /// How far the inputs and the outputs can be from the engine's own, as their files say.
    Bounded { input: f64, output: f64 },
    /// Normal maps and tessellation move normals off their surfaces, by an amount that is fitted.
    Statistical,
}

/// What the user or a dump's contract has said, and what may be named.
#[derive(Clone)]
pub struct Known {
    pub channels: Option<Channels>,
    pub format: Option<&'static Format>,
    pub basis: Option<Basis>,
    /// It only breaks ties.
    pub encoding: Option<&'static Encoding>,
    /// Whether the texture is known to hold what a decoder returned.
    pub is_decoded: bool,
    pub is_dithered: bool,
    /// Whether the engine's normals are meant to have the other handedness.
    pub is_mirrored: bool,
    pub encodings: Vec<&'static Encoding>,
    pub faults: Vec<&'static Fault>,
}

impl Default for Known {
    fn default() -> Self {
        Self {
            channels: None,
            format: None,
            basis: None,
            encoding: None,
            is_decoded: false,
            is_dithered: false,
            is_mirrored: false,
            encodings: <&Encoding>::all().collect(),
            faults: Fault::of_codecs().collect(),
        }
    }
}

impl Input {
    pub fn is_edge(&self) -> bool {
        matches!(self, Self::Surface(slope) if slope.is_edge)
    }

    /// In the reference's space, or in view space.
    #[inline]
    pub fn normal(&self, camera: Option<&Camera>) -> Option<DVec3> {
        match self {
            Self::Unseen => None,
            Self::Normal(n) => Some(*n),
            Self::Surface(slope) => Some(camera?.normal(slope)),
        }
    }
}

impl Observations {
    /// `samples` are in random order.
    pub fn new(
        texture: Arc<Texture>,
        samples: Vec<Sample>,
        source: Source,
        noise: Noise,
        known: Known,
    ) -> Self {
        let mut observations =
            Self { texture, spread: samples.len(), samples, source, noise, known };
        if !matches!(observations.source, Source::Pixels | Source::Shaders) {
            observations.spread_out();
        }
        observations
    }

    /// Some of the samples that cover the directions evenly.
    pub fn first(&self, count: usize) -> &[Sample] {
        &self.samples[..count.min(self.spread)]
    }

    pub fn cameras(&self) -> &[Camera] {
        if let Source::Depth { cameras, .. } = &self.source { cameras } else { &[] }
    }

    pub fn creases(&self) -> &[Sample] {
        if let Source::Reference { creases, .. } = &self.source { creases } else { &[] }
    }

    pub fn is_statistical(&self) -> bool {
        matches!(self.noise, Noise::Statistical)
    }

    /// Whether the samples are a whole frame's pixels.
    pub fn is_frame(&self) -> bool {
        matches!(self.source, Source::Reference { .. } | Source::Depth { .. })
    }

    pub fn has_inputs(&self) -> bool {
        self.samples.iter().any(|it| !matches!(it.input, Input::Unseen))
    }

    /// A sample's normal before any fit.
    pub fn rough_normal(&self, sample: &Sample) -> Option<DVec3> {
        sample.input.normal(self.cameras().first())
    }

    /// The reference's normal at any pixel.
    pub fn normal_at(&self, pixel: usize) -> Option<DVec3> {
        let Source::Reference { texture, layout, .. } = &self.source else { return None };
        reference_normal(texture, layout, pixel)
    }

    pub fn has_geometry(&self, pixel: usize) -> bool {
        match &self.source {
            Source::Depth { is_surface, .. } => is_surface[pixel],
            Source::Reference { texture, layout, has_background: true, .. }
                if !layout.vector(texture, pixel).is_finite() =>
            {
                true
            }
            _ => self.normal_at(pixel).is_some(),
        }
    }

    /// The pixels with geometry whose values are NaN or infinite, in the whole frame.
    pub fn non_finite_pixels(&self, layout: &Layout) -> Vec<usize> {
        let can_hold_them = self.is_frame() && layout.format.grid().is_none();
        (0..if can_hold_them { self.texture.area() } else { 0 })
            .filter(|&pixel| !layout.codes(&self.texture, pixel).is_finite())
            .filter(|&pixel| self.has_geometry(pixel))
            .collect()
    }

    /// Takes one sample from each cell of directions, then a second, and so on.
    fn spread_out(&mut self) {
        let is_exact = !self.is_statistical();
        let normal = |sample| self.rough_normal(sample).unwrap_or_default();
        let (mut counts, mut seen) = (HashMap::<_, usize>::default(), HashSet::default());
        let mut rank = |sample: &Sample, n: DVec3| {
            // Rounded, so that the last digits of one flat face do not count as many normals.
            let is_repeated = is_exact && !seen.insert((n * 1e5).round().as_ivec3());
            if is_repeated || sample.input.is_edge() {
                return usize::MAX;
            }
            let count = counts.entry(cell_of(n)).or_default();
            *count += 1;
            *count
        };
        let mut ranks: Vec<_> = self.samples.iter().map(|it| rank(it, normal(it))).collect();
        // In depth, a direction that only a few pixels have is more likely an edge than a surface.
        let fewest = if is_exact { 0 } else { (self.samples.len() / 10_000).max(3) };
        for (rank, sample) in ranks.iter_mut().zip(&self.samples) {
            if counts.get(&cell_of(normal(sample))).is_some_and(|count| *count < fewest) {
                *rank = usize::MAX;
            }
        }
        let mut order: Vec<_> = (0..ranks.len()).collect();
        order.sort_by_key(|&at| ranks[at]);
        let most = if is_exact { 3000 } else { 1500 };
        self.spread = order.iter().take(most).filter(|&&at| ranks[at] != usize::MAX).count();
        order[self.spread..].sort_unstable();
        self.samples = order.into_iter().map(|at| self.samples[at]).collect();
    }
}

/// A pixel whose length is not near 1 is background.
pub fn reference_normal(texture: &Texture, layout: &Layout, pixel: usize) -> Option<DVec3> {
    let n = layout.vector(texture, pixel);
    ((n.length_squared() - 1.0).abs() < 0.1).then(|| n.normalize())
}
