//! What an encoding is. The rows are in `encodings`.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::{
    Fault, Reference,
    format::{Format, Kind},
    steps::Steps,
};
use crate::{codec::Channel, registry::choices};

choices! {
    /// The directions that an encoding can hold.
    Domain, "domain" {
        Sphere = "sphere": "Every direction.",
        Hemisphere = "hemisphere": "Directions with z >= 0.",
    }
}

impl Domain {
    pub fn holds(self, n: DVec3) -> bool {
        self == Self::Sphere || n.z >= 0.0
    }

    pub fn solid_angle(self) -> f64 {
        match self {
            Self::Sphere => 2.0 * TAU,
            Self::Hemisphere => TAU,
        }
    }
}

/// A shared step that an encoding may take, and so a place where a fault can be.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Fold,
    Remap,
    /// The values are left for the target to round.
    Round,
    /// The decoder takes the square root of 1 - |e|^2, so its codes fill a disc.
    Root,
    Normalize,
}

type BitsAndNormal = (Vec<u16>, [f32; 3]);

pub struct Encoding {
    pub name: &'static str,
    pub summary: &'static str,
    pub source: &'static str,
    pub default_format: &'static str,
    pub domain: Domain,
    /// How many signed values `encode` yields, and how many channels they fill.
    pub values: usize,
    pub channels: usize,
    /// The bits that hold the normal, given the width of a channel.
    pub bits: fn(u32) -> u32,
    /// Any reason, beyond too few channels, that a format will not do.
    pub(super) rejection: fn(&Format) -> Option<&'static str>,
    pub(super) steps: &'static [Step],
    /// For two values that are spread over three bytes: the code for a value from 0 to 1.
    pub(super) twelve_bits: Option<fn(f64) -> u16>,
    pub(super) encode: fn([f64; 3], &Steps) -> [f64; 3],
    /// All but any normalising.
    pub(super) decode: fn([f64; 3], &Steps) -> [f64; 3],
    /// The public f32 functions: each channel's bits, and what they decode to.
    pub(super) library: fn([f32; 3], Channel) -> BitsAndNormal,
}

impl Encoding {
    /// Whether it uses the octahedron's fold about Z.
    pub fn folds(&self) -> bool {
        self.steps.contains(&Step::Fold)
    }

    /// Whether each channel holds a coordinate, and not an index or part of a number.
    pub fn stores_coordinates(&self) -> bool {
        self.steps.contains(&Step::Remap) && self.values == self.channels
    }

    /// Whether its three channels hold a vector along the normal.
    pub fn stores_vector(&self) -> bool {
        (self.bits)(8) == 24 && self.values == 3
    }

    /// Whether its encoder writes only the codes inside the unit disc.
    pub fn fills_disc(&self) -> bool {
        self.steps.contains(&Step::Root)
    }

    /// Whether its decoder ends by normalising. The others take sines or square roots.
    pub fn normalizes(&self) -> bool {
        self.steps.contains(&Step::Normalize)
    }

    /// Whether it leaves the rounding to the target.
    pub fn is_rounded_by_target(&self) -> bool {
        self.steps.contains(&Step::Round)
    }

    /// Whether its encoder picks the best of several codes.
    pub fn searches(&self) -> bool {
        !self.steps.contains(&Step::Round) && self.twelve_bits.is_none()
    }

    /// The codes and the decoded normal that the public library gives.
    pub fn through_library(&'static self, n: Vec3, format: &'static Format) -> (Vec<f64>, Vec3) {
        if format.is_unsigned_float() {
            // The library has no such channel, and the reference is the same code in f64.
            let reference = Reference::new(self, format, Fault::none());
            let codes = reference.store(n.as_dvec3());
            return (codes.to_array()[..self.channels].to_vec(), reference.load(codes).as_vec3());
        }
        let channel = Channel { codes_per_unit: format.grid().map(|per_unit| per_unit as f32) };
        let (bits, decoded) = (self.library)(n.into(), channel);
        (bits.into_iter().map(|bits| format.code_of_bits(0, bits.into())).collect(), decoded.into())
    }

    /// Why this encoding cannot be stored in `format`, if it cannot.
    pub fn rejection_reason(&self, format: &Format) -> Option<&'static str> {
        if format.kind == Kind::Uint {
            return Some("that is for a codec file which packs a uint itself");
        }
        if format.channels() < self.channels {
            return Some("it needs three channels");
        }
        if format.is_unsigned_float() && self.searches() {
            return Some(
                "its search assumes channels that are alike, and have a sign or a fixed grid",
            );
        }
        (self.rejection)(format)
    }
}
