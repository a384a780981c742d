//! A saved target: its numbers, and what the file says they are.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use glam::{DVec2, DVec4, IVec2, Vec4, dvec2};

use crate::{catalogue::Format, io::npy::Element};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Npy,
    Png,
    Exr,
    Dds,
}

#[derive(Clone)]
pub struct Texture {
    pub width: usize,
    pub height: usize,
    /// Those that hold something. A PNG or an EXR with an empty blue channel has two.
    pub channels: usize,
    pub element: Element,
    pub container: Container,
    /// Known only if the file says it.
    pub format: Option<&'static Format>,
    pub is_srgb: bool,
    /// In rows, `stride` to a pixel. Integers are as the file has them.
    pub values: Vec<f32>,
    pub stride: usize,
}

impl Texture {
    pub fn new(
        [width, height, stride]: [usize; 3],
        element: Element,
        container: Container,
        values: Vec<f32>,
    ) -> Result<Self> {
        ensure!((1..=4).contains(&stride), "it has {stride} channels, and a target has 1 to 4");
        ensure!(width * height > 0, "it has no pixels");
        let may_be_padded = container != Container::Dds
            && (stride == 3 || stride == 4 && container != Container::Npy);
        let is_empty = |pixel: &[f32]| {
            pixel[2].to_bits() == 0 && pixel.get(3) == values.get(3).filter(|_| stride == 4)
        };
        let channels =
            if may_be_padded && values.chunks(stride).all(is_empty) { 2 } else { stride };
        let (format, is_srgb) = (None, false);
        Ok(Self { width, height, channels, element, container, format, is_srgb, values, stride })
    }

    /// A target whose format is known, from its codes.
    pub fn of_format(size: [usize; 2], format: &'static Format, values: Vec<f32>) -> Result<Self> {
        use crate::catalogue::Kind::*;
        let element = match format.kind {
            Unorm | Uint => Element::Unsigned(format.bits[0]),
            Snorm => Element::Signed(format.bits[0]),
            Float => Element::Float(format.bits[0]),
        };
        let shape = [size[0], size[1], format.channels()];
        Ok(Self { format: Some(format), ..Self::new(shape, element, Container::Dds, values)? })
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    #[inline]
    pub fn value(&self, pixel: usize, channel: usize) -> f64 {
        self.values[pixel * self.stride + channel].into()
    }

    pub fn raw(&self, pixel: usize) -> DVec4 {
        let mut value = Vec4::ZERO;
        value.as_mut()[..self.channels]
            .copy_from_slice(&self.values[pixel * self.stride..][..self.channels]);
        value.as_dvec4()
    }

    /// The bits that a channel holds.
    #[inline]
    pub fn word(&self, pixel: usize, channel: usize) -> u32 {
        let value = self.values[pixel * self.stride + channel];
        match self.element {
            Element::Unsigned(32) | Element::Float(_) => value.to_bits(),
            Element::Unsigned(_) | Element::Signed(_) => value as i32 as u32,
        }
    }

    pub fn set_word(&mut self, pixel: usize, channel: usize, word: u32) {
        self.values[pixel * self.stride + channel] =
            if self.element == Element::Unsigned(32) { f32::from_bits(word) } else { word as f32 };
    }

    #[inline]
    pub fn bits(&self, channel: usize) -> u32 {
        let (Element::Unsigned(bits) | Element::Signed(bits) | Element::Float(bits)) = self.element;
        self.format.map_or(bits.min(32), |format| format.bits[channel])
    }

    /// A channel as a sampler would return it.
    pub fn texel(&self, pixel: usize, channel: usize) -> f64 {
        let one = match self.element {
            Element::Unsigned(bits) => (1_u64 << bits) - 1,
            Element::Signed(bits @ ..=16) => (1 << (bits - 1)) - 1,
            Element::Signed(_) | Element::Float(_) => 1,
        };
        self.value(pixel, channel) / one as f64
    }

    pub fn upside_down(&self, pixel: usize) -> usize {
        (self.height - 1 - pixel / self.width) * self.width + pixel % self.width
    }

    /// A pixel nearby, clamped to the edge as a sampler would.
    pub fn beside(&self, pixel: usize, step: IVec2) -> usize {
        let moved =
            |at: usize, by: i32, side: usize| at.saturating_add_signed(by as isize).min(side - 1);
        moved(pixel / self.width, step.y, self.height) * self.width
            + moved(pixel % self.width, step.x, self.width)
    }

    /// In pixels from the centre, with y up.
    pub fn position(&self, pixel: usize) -> DVec2 {
        let (x, y) = ((pixel % self.width) as f64 + 0.5, (pixel / self.width) as f64 + 0.5);
        dvec2(x - self.width as f64 / 2.0, self.height as f64 / 2.0 - y)
    }

    /// The square of the screen that holds a pixel. Twenty of them make its height.
    pub fn tile(&self, pixel: usize) -> usize {
        let side = (self.height / 20).max(6);
        pixel / self.width / side * self.width + pixel % self.width / side
    }

    pub fn has_same_texel(&self, other: &Self, pixel: usize) -> bool {
        self.raw(pixel).to_array().map(f64::to_bits)
            == other.raw(pixel).to_array().map(f64::to_bits)
    }

    pub fn is_blank(&self) -> bool {
        let bits = |pixel| self.raw(pixel).to_array().map(f64::to_bits);
        (1..self.area()).all(|pixel| bits(pixel) == bits(0))
    }

    /// Up to about 100,000 pixels that do not hold the commonest value, which is taken for the background.
    pub fn foreground(&self) -> Vec<usize> {
        let pixels = (0..self.area()).step_by((self.area() / 100_000) | 1);
        let key = |pixel| self.raw(pixel).to_array().map(f64::to_bits);
        let mut counts: HashMap<_, usize> = HashMap::default();
        pixels.clone().for_each(|pixel| *counts.entry(key(pixel)).or_default() += 1);
        let commonest = counts.into_iter().max_by_key(|&(value, count)| (count, value));
        pixels.filter(|&pixel| Some(key(pixel)) != commonest.map(|(value, _)| value)).collect()
    }
}
