//! Other engines' G-buffers, with faults to plant in them.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use crate::{catalogue::srgb, diagnose::Channels, io::npy::Element};

#[derive(Clone, Copy, Debug)]
pub struct Engine {
    pub encoding: &'static str,
    pub layout: &'static str,
    pub bits: u32,
    pub is_signed: bool,
}

pub const fn engine(
    encoding: &'static str,
    layout: &'static str,
    bits: u32,
    is_signed: bool,
) -> Engine {
    Engine { encoding, layout, bits, is_signed }
}

pub const ENGINES: [Engine; 19] = [
    engine("oct", "rg", 8, false),
    engine("oct", "rg", 16, false),
    engine("oct", "rg", 16, true),
    engine("oct", "ba", 8, false),
    engine("oct", "gb", 8, false),
    engine("oct", "ba", 16, true),
    engine("oct", "a:0-11,12-23", 12, false),
    engine("oct", "g:8-19,20-31", 12, true),
    engine("oct", "r:0-15,16-31", 16, false),
    engine("xyz", "rgb", 8, false),
    engine("xyz", "rgb", 8, true),
    engine("xyz", "gba", 8, false),
    engine("xyz", "rgb", 16, false),
    engine("xyz", "b:0-9,10-19,20-29", 10, false),
    engine("spheremap", "rg", 8, false),
    engine("spheremap", "ba", 16, false),
    engine("stereographic", "rg", 16, false),
    // The catalogue lacks these.
    engine("cylindrical", "rg", 16, false),
    engine("slope", "rg", 16, false),
];

fn signs(p: DVec2) -> DVec2 {
    p.map(|t| if t < 0.0 { -1.0 } else { 1.0 })
}

impl Engine {
    fn max(&self) -> f64 {
        f64::from((1 << (self.bits - u32::from(self.is_signed))) - 1)
    }

    pub fn channels(&self) -> Channels {
        self.layout.parse().unwrap()
    }

    /// `noise` runs from -0.5 to 0.5.
    pub fn encode(&self, n: DVec3, fault: &str, noise: DVec3) -> DVec3 {
        let p = n / n.abs().element_sum();
        let e = match self.encoding {
            "xyz" => n,
            "spheremap" => n.with_z(0.0) / (2.0 * n.z + 2.0).sqrt(),
            "stereographic" => n.with_z(0.0) / (n.z + 1.0) / 1.7777,
            "cylindrical" => DVec3::new(n.x.atan2(n.z) / PI, n.y, 0.0),
            "slope" => (n.with_z(0.0) / n.z.max(0.01) / 4.0).clamp_length_max(1.0),
            _ if p.z < 0.0 => ((1.0 - p.yx().abs()) * signs(p.xy())).extend(0.0),
            _ => p.with_z(0.0),
        };
        let texel = match fault {
            _ if self.is_signed => e,
            "clamped-write" => e.max(DVec3::ZERO),
            "gamma" => (0.5 * e + 0.5).map(srgb::from_linear),
            "remapped-twice" => 0.25 * e + 0.75,
            "squared" => (0.5 * e + 0.5).powf(2.0),
            _ => 0.5 * e + 0.5,
        };
        let max = self.max();
        let codes = match fault {
            "dithered" => max * texel + noise,
            "centred" => (max - 1.0) * texel,
            "floored" => ((max + 1.0) * texel).floor(),
            _ => max * texel,
        };
        codes
            .round()
            .clamp(DVec3::splat(if self.is_signed { -max } else { 0.0 }), DVec3::splat(max))
    }

    /// Only `oct` has faults.
    pub fn decode(&self, codes: DVec3, fault: &str) -> DVec3 {
        let max = self.max();
        let values = match fault {
            "no-sign-extension" => codes.rem_euclid(DVec3::splat(2.0 * max + 2.0)) / max,
            _ if self.is_signed || fault == "missing-remap" => codes / max,
            _ => 2.0 * codes / max - 1.0,
        };
        let (e, z) = (values.xy(), 1.0 - values.xy().abs().element_sum());
        let v = match (self.encoding, fault) {
            ("xyz", _) => values,
            ("spheremap", _) => (2.0 * e * (1.0 - e.length_squared()).max(0.0).sqrt())
                .extend(1.0 - 2.0 * e.length_squared()),
            ("stereographic", _) => (2.0 * 1.7777 * e).extend(1.0 - (1.7777 * e).length_squared()),
            ("cylindrical", _) => {
                DVec2::from_angle(PI * e.x).extend(e.y / (1.0 - e.y * e.y).max(1e-9).sqrt()).yzx()
            }
            ("slope", _) => (4.0 * e).extend(1.0),
            (_, "wrong-decoder") => e.extend(-1.0),
            _ if z >= 0.0 || fault == "no-unfold" => e.extend(z),
            (_, "no-swap") => ((1.0 - e.abs()) * signs(e)).extend(z),
            _ => ((1.0 - e.yx().abs()) * signs(e)).extend(z),
        };
        if fault == "no-normalize" { v } else { v.normalize() }
    }

    /// The codes in their place, with `others` in the rest of the texel.
    pub fn texel(&self, codes: DVec3, others: [u32; 4]) -> [f32; 4] {
        let (mut texel, channels) = (others.map(i64::from), self.channels());
        channels.parts().iter().for_each(|part| texel[part.channel] = 0);
        for (part, code) in channels.parts().iter().zip(codes.to_array().map(|code| code as i64)) {
            texel[part.channel] |=
                part.field.map_or(code, |(low, _)| (code & ((1 << self.bits) - 1)) << low);
        }
        texel.map(
            |value| if channels.are_fields() { f32::from_bits(value as u32) } else { value as f32 },
        )
    }

    pub fn element(&self) -> Element {
        match self.is_signed {
            _ if self.channels().are_fields() => Element::Unsigned(32),
            true => Element::Signed(self.bits),
            false => Element::Unsigned(self.bits),
        }
    }
}
