//! The encodings. Each is one file here, `shaders/codecs/NAME.glsl`, and one row below.

use std::f64::consts::TAU;

use glam::{DVec3, DVec4};

use super::{Format, reference::Steps};
use crate::registry::{choices, table};

mod best_fit;
mod fibonacci;
pub mod hemi_oct;
mod oct;
mod oct_equal_area;
mod oct_packed;
mod oct_precise;
mod oct_signed;
mod oct_unity;
mod oct_warped;
mod spheremap;
mod spherical;
mod xy;
mod xyz;

/// In the order of the E key.
static ENCODINGS: &[Encoding] = &[
    oct::ENCODING,
    oct_precise::ENCODING,
    oct_warped::ENCODING,
    oct_equal_area::ENCODING,
    fibonacci::ENCODING,
    spherical::ENCODING,
    spheremap::ENCODING,
    hemi_oct::ENCODING,
    xy::ENCODING,
    oct_packed::ENCODING,
    oct_unity::ENCODING,
    oct_signed::ENCODING,
    xyz::ENCODING,
    best_fit::ENCODING,
];
table!(Encoding, "encoding", ENCODINGS);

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
    Normalize,
}

pub struct Encoding {
    pub name: &'static str,
    pub summary: &'static str,
    pub source: &'static str,
    pub default_format: &'static str,
    pub domain: Domain,
    /// How many signed values `encode` yields, and how many channels `pack` fills with them.
    pub values: usize,
    pub channels: usize,
    /// The bits that hold the normal, given the width of a channel.
    pub(super) bits: fn(u32) -> u32,
    /// Any reason, beyond too few channels, that a format will not do.
    pub(super) objection: fn(&Format) -> Option<&'static str>,
    pub(super) steps: &'static [Step],
    pub(super) encode: fn(DVec3, &Steps) -> DVec3,
    pub(super) pack: fn(DVec3, &Steps) -> DVec4,
    pub(super) unpack: fn(DVec4, &Steps) -> DVec3,
    pub(super) decode: fn(DVec3, &Steps) -> DVec3,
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

    /// Whether its decoder ends by normalising. The others take sines or square roots.
    pub fn normalizes(&self) -> bool {
        self.steps.contains(&Step::Normalize)
    }

    pub(super) fn objection_to(&self, format: &Format) -> Option<&'static str> {
        if format.channels() < self.channels {
            return Some("it needs three channels");
        }
        (self.objection)(format)
    }
}
