//! One channel of a texture or a vertex, and the integers that it holds.

use super::Real;

pub(crate) type Math = libm::Libm<Real>;

/// The type of one channel. Encoders that search for the best code need to know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    /// The steps between the signed values 0 and 1. A float has no fixed number.
    pub(crate) codes_per_unit: Option<Real>,
}

impl Channel {
    /// 0 to 255 stand for -1 to 1, so there is no code for 0.
    pub const UNORM8: Self = Self { codes_per_unit: Some(127.5) };
    /// 0 to 1023 stand for -1 to 1.
    pub const UNORM10: Self = Self { codes_per_unit: Some(511.5) };
    /// 0 to 65535 stand for -1 to 1.
    pub const UNORM16: Self = Self { codes_per_unit: Some(32767.5) };
    /// -127 to 127 stand for -1 to 1.
    pub const SNORM8: Self = Self { codes_per_unit: Some(127.0) };
    /// -32767 to 32767 stand for -1 to 1.
    pub const SNORM16: Self = Self { codes_per_unit: Some(32767.0) };
    /// A 16-bit float.
    pub const HALF: Self = Self { codes_per_unit: None };

    /// The bits of the code nearest to `value`, which is clamped to -1 to 1. SNORM's are two's complement.
    ///
    /// ```
    /// # use octalab_codec::codec::Channel;
    /// assert_eq!(Channel::UNORM8.pack(-0.5), 0x40);
    /// assert_eq!(Channel::SNORM8.pack(-0.5), 0xC0);
    /// assert_eq!(Channel::HALF.pack(-0.5), 0xB800);
    /// ```
    pub fn pack(self, value: Real) -> u16 {
        let value = value.clamp(-1.0, 1.0);
        match self.codes_per_unit {
            Some(per_unit) if per_unit % 1.0 == 0.0 => {
                Math::rint(value * per_unit) as i16 as u16 & (2.0 * per_unit + 1.0) as u16
            }
            Some(per_unit) => Math::rint((0.5 * value + 0.5) * (2.0 * per_unit)) as u16,
            None => {
                let spacing = half_spacing(value);
                // The leading 1 of a normal float's significand carries into its exponent.
                let exponent = (Math::ilogb(spacing) + 24) as u16;
                let sign = u16::from(value.is_sign_negative());
                sign << 15 | ((exponent << 10) + Math::rint(value.abs() / spacing) as u16)
            }
        }
    }

    /// The value that a code's bits stand for, clamped to -1 to 1.
    pub fn unpack(self, bits: u16) -> Real {
        let code = Real::from(bits);
        let value = match self.codes_per_unit {
            Some(per_unit) if per_unit % 1.0 == 0.0 => {
                (if code > per_unit { code - 2.0 * (per_unit + 1.0) } else { code }) / per_unit
            }
            Some(per_unit) => 2.0 * (code / (2.0 * per_unit)) - 1.0,
            None => {
                let exponent = (bits >> 10 & 31).saturating_sub(1);
                let significand = Real::from((bits & 0x7FFF) - (exponent << 10));
                Math::copysign(Math::ldexp(significand, i32::from(exponent) - 24), 32767.5 - code)
            }
        };
        value.clamp(-1.0, 1.0)
    }
}

/// The gap between 16-bit floats near `value`: 2^exponent / 2^10, with an exponent of at least -14.
pub(crate) fn half_spacing(value: Real) -> Real {
    let exponent_bits = Real::INFINITY.to_bits();
    Real::from_bits(value.abs().max(1.0 / 16384.0).to_bits() & exponent_bits) / 1024.0
}

/// The storable values at or below `value`, and above it.
pub(crate) fn codes_around(value: Real, channel: Channel) -> [Real; 2] {
    let (origin, step) = match channel.codes_per_unit {
        Some(per_unit) => (-1.0, 1.0 / per_unit),
        None => (0.0, half_spacing(value)),
    };
    let below = origin + Math::floor((value - origin) / step) * step;
    [below.clamp(-1.0, 1.0), (below + step).clamp(-1.0, 1.0)]
}
