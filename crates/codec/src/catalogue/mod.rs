//! Encodings, formats, faults and presets, and their f64 reference.
//! Needs no Vulkan and no compiler. The GLSL is written separately, and tests compare the two.

pub mod axes;
pub mod directions;
mod effect_faults;
mod encoding;
mod encodings;
pub mod engine_faults;
mod error;
mod fault;
mod faults;
mod format;
mod preset;
pub mod probe;
mod reference;
pub mod srgb;
mod steps;
#[cfg(test)]
mod tests;

/// The public library's files once more, with twice the digits. Errors of 16-bit codes need them.
#[path = "../codec"]
#[allow(dead_code, clippy::duplicate_mod)]
mod f64s {
    type Real = f64;
    use std::f64::consts;

    pub mod best_fit;
    pub mod channel;
    pub mod fibonacci;
    pub mod hemi_oct;
    pub mod oct;
    pub mod oct_equal_area;
    pub mod oct_packed;
    pub mod oct_signed;
    pub mod oct_unity;
    pub mod oct_warped;
    pub mod ray_space;
    pub mod spheremap;
    pub mod spherical;
    pub mod steps;
    pub mod stereographic;
    pub mod xy;
}

pub use encoding::{Domain, Encoding};
pub use error::{ErrorSummary, Tally, angle_deg, lower_bound_max_deg, lower_bound_mean_deg};
pub use f64s::{hemi_oct, ray_space};
pub use fault::{Fault, Injection, Stage};
pub use format::{Format, Kind};
pub use preset::Preset;
pub use reference::{Reference, Trace, unit_direction};
pub use steps::Steps;

/// The public library's source, from which `export` makes a file of Rust.
pub static LIBRARY: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/codec");
