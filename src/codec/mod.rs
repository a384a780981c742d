//! Encodings, formats, faults and presets, with their f64 reference. Knows nothing of Vulkan.
//!
//! The GLSL in `shaders/` is written apart from this reference, and the tests compare the two.

pub mod directions;
pub mod encodings;
mod error;
mod fault;
mod faults;
mod fold;
mod format;
mod mode;
mod preset;
mod reference;
#[cfg(test)]
pub mod tests;

pub use encodings::{Domain, Encoding};
pub use error::{ErrorSummary, Tally, angle_deg, floor_max_deg, floor_mean_deg};
pub use fault::{Fault, Injection, Stage};
pub use fold::onto_octahedron;
pub use format::{Format, Kind};
pub use mode::{Codec, CodecFile, Mode, Rounding, Space};
pub use preset::Preset;
pub use reference::{Reference, Trip, unit_direction};
