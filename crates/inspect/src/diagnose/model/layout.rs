//! One way to read a texture: which bits, in which format, and whether they are codes or normals.

use glam::{DVec3, DVec4};

use super::{Channels, Component, Container, Texture, WIDTHS};
use crate::{
    catalogue::{Format, Kind},
    io::npy::Element,
    registry::Choice,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub channels: Channels,
    pub format: &'static Format,
    pub content: Content,
    pub is_upside_down: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Codes,
    /// What a decoder returned. With `remapped`, as (n + 1) / 2.
    Normals {
        remapped: bool,
    },
}

/// The formats whose sampled texels a wider file may hold, coarsest first.
const COPIED: [(Kind, u32); 8] = [
    (Kind::Unorm, 8),
    (Kind::Snorm, 8),
    (Kind::Unorm, 10),
    (Kind::Snorm, 10),
    (Kind::Unorm, 12),
    (Kind::Float, 16),
    (Kind::Unorm, 16),
    (Kind::Snorm, 16),
];

impl Layout {
    /// Each format whose codes these channels may hold, judged at `pixels`.
    pub fn of_codes(texture: &Texture, channels: Channels, pixels: &[usize]) -> Vec<Self> {
        let width =
            |part: &Component| part.field.map_or(texture.bits(part.channel), |it| it.1.into());
        let bits: Vec<_> = channels.parts().iter().map(width).collect();
        let layout = |kind, bits: &[u32]| {
            // Whole channels of a wider target go by that target's name, if it is one of ours.
            let is_whole = |format: &&Format| {
                (texture.channels, format.channels(), format.kind) == (4, 4, kind)
                    && !channels.are_fields()
                    && bits.iter().all(|&bits| bits == format.bits[0])
            };
            let format = <&Format>::all().find(is_whole);
            let format = format.unwrap_or_else(|| Format::with_bits(kind, bits));
            Self { channels, format, content: Content::Codes, is_upside_down: false }
        };

        let may_be_copy = matches!(texture.element, Element::Float(_))
            || texture.container == Container::Png && !channels.are_fields();
        // A file shows a grid only if it is several times finer.
        let is_visible = |&(_, copied): &(Kind, u32)| may_be_copy && 2 * copied <= bits[0];
        let mut copies = COPIED
            .into_iter()
            .filter(is_visible)
            .map(|(kind, copied)| layout(kind, &vec![copied; bits.len()]));
        if let Some(copy) = copies.find(|it| it.is_on_grid(texture, pixels)) {
            return vec![copy];
        }
        // An integer or typeless target may hold signed codes, or half floats.
        let kinds: &[_] = match texture.element {
            Element::Float(_) => &[Kind::Float],
            _ if !bits.iter().all(|bits| WIDTHS.contains(bits)) => &[],
            Element::Signed(_) if !channels.are_fields() => &[Kind::Snorm],
            _ if bits.iter().all(|&bits| bits == 16) => &[Kind::Unorm, Kind::Snorm, Kind::Float],
            _ => &[Kind::Unorm, Kind::Snorm],
        };
        kinds.iter().map(|&kind| layout(kind, &bits)).collect()
    }

    /// The first three channels as the components of a normal, signed or else remapped.
    pub fn of_normals(texture: &Texture) -> Vec<Self> {
        let (kind, ways): (_, &[_]) = match texture.element {
            _ if texture.channels < 3 => return Vec::new(),
            Element::Unsigned(17..) | Element::Signed(17..) => return Vec::new(),
            Element::Unsigned(_) => (Kind::Unorm, &[true]),
            Element::Signed(_) => (Kind::Snorm, &[false]),
            Element::Float(_) if texture.values.iter().any(|it| *it < 0.0) => {
                (Kind::Float, &[false])
            }
            Element::Float(_) => (Kind::Float, &[false, true]),
        };
        let layout = |&remapped| Self {
            channels: Channels::leading(3),
            format: Format::with_bits(kind, &[0, 1, 2].map(|channel| texture.bits(channel))),
            content: Content::Normals { remapped },
            is_upside_down: false,
        };
        ways.iter().map(layout).collect()
    }

    /// For a codec whose codes are not read.
    pub fn as_stored(texture: &Texture) -> Self {
        let (channels, format) =
            (Channels::leading(texture.stride), texture.format.unwrap_or(Choice::first()));
        Self { channels, format, content: Content::Codes, is_upside_down: false }
    }

    #[inline]
    pub fn holds_codes(&self) -> bool {
        self.content == Content::Codes
    }

    /// Whether this is `other` and one part more.
    pub fn extends(&self, other: &Self) -> bool {
        self.is_upside_down == other.is_upside_down && self.channels.extend(&other.channels)
    }

    /// The codes that lie over `pixel` of the geometry.
    pub fn codes(&self, texture: &Texture, pixel: usize) -> DVec4 {
        let pixel = if self.is_upside_down { texture.upside_down(pixel) } else { pixel };
        let mut codes = DVec4::ZERO;
        for (at, &Component { channel, field }) in self.channels.parts().iter().enumerate() {
            let is_float = matches!(texture.element, Element::Float(_));
            codes[at] = match field {
                None if is_float && self.format.kind == Kind::Float => {
                    texture.value(pixel, channel)
                }
                None if is_float || texture.bits(channel) > self.format.bits[at] => {
                    (texture.texel(pixel, channel) * self.format.code_max()[at]).round()
                }
                _ => {
                    let word = texture.word(pixel, channel) >> field.map_or(0, |(low, _)| low);
                    self.format.code_of_bits(at, word.into())
                }
            };
        }
        codes
    }

    /// Puts codes into a pixel of an integer texture, and leaves its other bits.
    pub fn write(&self, texture: &mut Texture, pixel: usize, codes: DVec4) {
        for (at, &Component { channel, field }) in self.channels.parts().iter().enumerate() {
            let (low, mask) = (field.map_or(0, |(low, _)| low), (1 << self.format.bits[at]) - 1);
            let bits = match self.format.kind {
                Kind::Float => half::f16::from_f64(codes[at]).to_bits().into(),
                _ => codes[at] as i32 as u32 & mask,
            };
            texture.set_word(
                pixel,
                channel,
                texture.word(pixel, channel) & !(mask << low) | bits << low,
            );
        }
    }

    /// The stored values, as signed ones.
    pub fn vector(&self, texture: &Texture, pixel: usize) -> DVec3 {
        let texel = self.format.load(self.codes(texture, pixel)).truncate();
        if self.is_remapped() { 2.0 * texel - 1.0 } else { texel }
    }

    /// The same channels of a float target, taken to run from 0 to 1.
    pub fn remapped(self) -> Self {
        Self { content: Content::Normals { remapped: true }, ..self }
    }

    /// How far storing a normal in this layout can have moved it.
    pub fn precision(&self) -> f64 {
        let of_texel = match self.format.kind {
            // A whole step, since some devices truncate.
            Kind::Float => self.format.float_spacing(2, 0.75),
            _ => 0.5 / self.format.code_max().truncate().min_element(),
        };
        3f64.sqrt() * of_texel * if self.is_remapped() { 2.0 } else { 1.0 }
    }

    pub fn is_remapped(&self) -> bool {
        self.format.kind == Kind::Unorm || self.content == Content::Normals { remapped: true }
    }

    fn is_on_grid(&self, texture: &Texture, pixels: &[usize]) -> bool {
        let slack = match texture.element {
            Element::Float(16) => 0.5_f64.powi(11),
            _ => 2.0 * f64::from(f32::EPSILON),
        };
        let is_code = |pixel: usize, part: &Component| {
            let texel = texture.texel(pixel, part.channel);
            let stored = self.format.load(self.format.store(DVec4::splat(texel), f64::round)).x;
            (stored - texel).abs() <= slack || !texel.is_finite()
        };
        pixels.iter().all(|&pixel| self.channels.parts().iter().all(|part| is_code(pixel, part)))
    }
}
