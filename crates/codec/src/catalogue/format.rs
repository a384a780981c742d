//! The formats of the normal target, and the codes that each can hold.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use glam::DVec4;
use half::f16;

use super::f64s::channel::half_spacing;
use crate::registry::table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Unorm,
    Snorm,
    Float,
    /// One word, which a user's codec packs itself.
    Uint,
}

pub struct Format {
    pub name: &'static str,
    /// Vulkan's name, as RenderDoc shows it.
    pub summary: &'static str,
    pub kind: Kind,
    /// The width of each channel.
    pub bits: &'static [u32],
}

/// In the order of the F key, whose first press must go from `rg8` to `rg16`.
static FORMATS: &[Format] = &[
    row("rg8", "R8G8_UNORM", Kind::Unorm, &[8; 2]),
    row("rg16", "R16G16_UNORM", Kind::Unorm, &[16; 2]),
    row("rg8-snorm", "R8G8_SNORM", Kind::Snorm, &[8; 2]),
    row("rg16-snorm", "R16G16_SNORM", Kind::Snorm, &[16; 2]),
    row("rg16f", "R16G16_SFLOAT", Kind::Float, &[16; 2]),
    row("rgba8", "R8G8B8A8_UNORM", Kind::Unorm, &[8; 4]),
    row("rgba8-snorm", "R8G8B8A8_SNORM", Kind::Snorm, &[8; 4]),
    row("rgb10a2", "A2B10G10R10_UNORM_PACK32", Kind::Unorm, &[10, 10, 10, 2]),
    row("rgba16", "R16G16B16A16_UNORM", Kind::Unorm, &[16; 4]),
    row("rgba16f", "R16G16B16A16_SFLOAT", Kind::Float, &[16; 4]),
    row("r11g11b10f", "B10G11R11_UFLOAT_PACK32", Kind::Float, &[11, 11, 10]),
    row("r32ui", "R32_UINT", Kind::Uint, &[32]),
];
table!(Format, "format", FORMATS);

const fn row(
    name: &'static str,
    summary: &'static str,
    kind: Kind,
    bits: &'static [u32],
) -> Format {
    Format { name, summary, kind, bits }
}

impl Format {
    /// Widths that make an encoding's codes few enough to see.
    pub const COARSE_BITS: std::ops::RangeInclusive<u32> = 2..=8;

    /// Any channels, such as the bit fields of another engine's target. No device need have them.
    pub fn with_bits(kind: Kind, bits: &[u32]) -> &'static Self {
        let has_spare_alpha = |format: &&Self| {
            format.kind == kind && format.channels() == 4 && format.bits[..3] == *bits
        };
        FORMATS.iter().find(has_spare_alpha).unwrap_or_else(|| Self::with_exact_bits(kind, bits))
    }

    /// The same, but three channels are not taken for one of ours that has four.
    pub fn with_exact_bits(kind: Kind, bits: &[u32]) -> &'static Self {
        static OTHERS: Mutex<Vec<&Format>> = Mutex::new(Vec::new());
        let mut others = OTHERS.lock().unwrap_or_else(PoisonError::into_inner);
        let holds = |format: &&Self| format.kind == kind && format.bits == bits;
        FORMATS.iter().chain(others.iter().copied()).find(holds).unwrap_or_else(|| {
            let channels: String = match bits {
                [first, rest @ ..] if rest.iter().all(|other| other == first) => {
                    format!("{}{first}", &"rgba"[..bits.len()])
                }
                _ => "rgba".chars().zip(bits).map(|(name, bits)| format!("{name}{bits}")).collect(),
            };
            let suffix = match kind {
                Kind::Unorm | Kind::Uint => "",
                Kind::Snorm => "-snorm",
                Kind::Float => "f",
            };
            let name = (channels + suffix).leak();
            others.push(Box::leak(Box::new(row(name, name, kind, bits.to_vec().leak()))));
            others[others.len() - 1]
        })
    }

    /// The gap between floats near `value`. Those of 11 and 10 bits have a half float's exponent.
    pub fn float_spacing(&self, channel: usize, value: f64) -> f64 {
        half_spacing(value)
            * match self.bits.get(channel) {
                Some(32) => 1.0 / 8192.0,
                Some(11) => 16.0,
                Some(10) => 32.0,
                _ => 1.0,
            }
    }

    /// Floats of under 16 bits have no sign.
    pub fn is_unsigned_float(&self) -> bool {
        self.kind == Kind::Float && self.bits[0] < 16
    }

    /// The kind whose remap its values need.
    pub fn remap(&self) -> Kind {
        if self.is_unsigned_float() { Kind::Unorm } else { self.kind }
    }

    /// Vulkan promises it for no SNORM format, and lavapipe lacks it.
    pub fn can_be_blended(&self) -> bool {
        matches!(self.kind, Kind::Unorm | Kind::Float)
    }

    pub fn channels(&self) -> usize {
        self.bits.len()
    }

    pub fn bytes_per_pixel(&self) -> u32 {
        self.bits.iter().sum::<u32>() / 8
    }

    /// The code that stands for 1.0 in each channel. A float's code is its value.
    #[inline]
    pub fn code_max(&self) -> DVec4 {
        let of = |channel: usize| {
            let bits = self.bits[channel.min(self.channels() - 1)];
            match self.kind {
                Kind::Unorm | Kind::Uint => ((1_i64 << bits) - 1) as f64,
                Kind::Snorm => ((1_i64 << (bits - 1)) - 1) as f64,
                Kind::Float => 1.0,
            }
        };
        DVec4::new(of(0), of(1), of(2), of(3))
    }

    /// How many steps of an integer format lie between the signed values 0 and 1.
    pub fn codes_per_unit(&self) -> f64 {
        match self.kind {
            Kind::Unorm | Kind::Uint => self.code_max().x / 2.0,
            Kind::Snorm | Kind::Float => self.code_max().x,
        }
    }

    /// The same, unless this is a float format.
    pub fn grid(&self) -> Option<f64> {
        (self.kind != Kind::Float).then(|| self.codes_per_unit())
    }

    /// The codes that a target keeps of a written texel.
    #[inline]
    pub fn store(&self, texel: DVec4, round: fn(f64) -> f64) -> DVec4 {
        let lowest = match self.kind {
            Kind::Unorm | Kind::Uint => DVec4::ZERO,
            Kind::Snorm => DVec4::NEG_ONE,
            Kind::Float => {
                let of = |channel| self.float_spacing(channel, texel[channel]);
                let spacing = DVec4::new(of(0), of(1), of(2), of(3));
                let texel = if self.is_unsigned_float() { texel.max(DVec4::ZERO) } else { texel };
                return (texel / spacing).map(round) * spacing;
            }
        };
        (texel.clamp(lowest, DVec4::ONE) * self.code_max()).map(round)
    }

    /// What a sampler returns for these codes. SNORM's lowest code also reads as -1.
    #[inline]
    pub fn load(&self, codes: DVec4) -> DVec4 {
        let texel = codes / self.code_max();
        if self.kind == Kind::Snorm { texel.max(DVec4::NEG_ONE) } else { texel }
    }

    /// Checks codes that came from outside, and pads them to four channels.
    pub fn checked_codes(&self, given: &[f64]) -> Result<DVec4> {
        let (count, channels) = (given.len(), self.channels());
        ensure!(count <= channels, "{self} has {channels} channels, not {count}");
        let mut codes = DVec4::ZERO;
        for (channel, &code) in given.iter().enumerate() {
            let max = self.code_max()[channel];
            let (min, what) = match self.kind {
                Kind::Unorm | Kind::Uint => (0.0, "whole numbers"),
                Kind::Snorm => (-max - 1.0, "whole numbers"),
                Kind::Float => (if self.is_unsigned_float() { 0.0 } else { -max }, "values"),
            };
            let on_grid = self.kind == Kind::Float || code.fract() == 0.0;
            ensure!(
                on_grid && (min..=max).contains(&code),
                "{code} is not a code of {self}: channel {} holds {what} from {min} to {max}",
                channel + 1
            );
            codes[channel] = code;
        }
        Ok(codes)
    }

    /// The codes in one pixel of a target's memory.
    pub fn codes_in(&self, pixel: &[u8]) -> DVec4 {
        let mut word = pixel.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let mut codes = DVec4::ZERO;
        for (channel, &bits) in self.bits.iter().enumerate() {
            codes[channel] = self.code_of_bits(channel, word);
            word >>= bits;
        }
        codes
    }

    /// The code in the lowest bits of `word`.
    pub fn code_of_bits(&self, channel: usize, word: u64) -> f64 {
        let unused = 64 - self.bits[channel];
        match self.kind {
            Kind::Unorm | Kind::Uint => (word << unused >> unused) as f64,
            Kind::Snorm => ((word << unused) as i64 >> unused) as f64,
            Kind::Float => match self.bits[channel] {
                32 => f32::from_bits(word as u32).into(),
                16 => f16::from_bits(word as u16).to_f64(),
                small => {
                    f16::from_bits(((word << unused >> unused) << (15 - small)) as u16).to_f64()
                }
            },
        }
    }

    /// One channel's bits, as a memory viewer shows them.
    pub fn hex(&self, channel: usize, code: f64) -> String {
        let bits = self.bits[channel];
        let raw = match self.kind {
            Kind::Float => i64::from(f16::from_f64(code).to_bits() >> 15_u32.saturating_sub(bits)),
            Kind::Unorm | Kind::Snorm | Kind::Uint => code as i64 & ((1 << bits) - 1),
        };
        format!("0x{raw:0width$X}", width = bits.div_ceil(4) as usize)
    }
}

/// Rounds as GLSL's `roundEven`. Adding this much leaves no bits for a fraction, and is many times
/// quicker than `round_ties_even`, which baseline x86-64 has no instruction for.
pub fn round_even(value: f64) -> f64 {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    (value + SHIFT) - SHIFT
}
