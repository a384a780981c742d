//! Unit vectors in two or three small numbers: fifteen encodings, as plain `f32` functions.
//!
//! With the crate's default features off this is all of it: `no_std`, and nothing but `libm`.
//!
//! Each `encode` takes a unit vector and gives values from -1 to 1, and each `decode` gives a unit
//! vector. A [`Channel`] turns those values into the integers that a texture or a vertex holds.
//!
//! ```
//! # use octalab_codec as octalab;
//! use octalab::codec::{Channel, oct};
//!
//! let codes = oct::encode([0.199007, -0.398015, -0.895533]).map(|e| Channel::UNORM8.pack(e));
//! assert_eq!(codes, [221, 17]);
//!
//! let [x, y, z] = oct::decode(codes.map(|code| Channel::UNORM8.unpack(code)));
//! assert!((x - 0.199).abs() + (y + 0.398).abs() + (z + 0.896).abs() < 0.001);
//! ```
//!
//! [`vertex`] packs whole tangent frames, and [`ray_space`] is a space in which codes can be blended.
//!
//! A zero or non-finite vector gives meaningless codes, and never a panic.

// The renderer's reference compiles these same files a second time, with `f64` here.
type Real = f32;
use core::f32::consts;

pub mod best_fit;
mod channel;
pub mod fibonacci;
pub mod hemi_oct;
pub mod oct;
pub mod oct_equal_area;
pub mod oct_packed;
pub mod oct_precise;
pub mod oct_signed;
pub mod oct_unity;
pub mod oct_warped;
pub mod ray_space;
pub mod spheremap;
pub mod spherical;
mod steps;
pub mod stereographic;
pub mod vertex;
pub mod xy;
pub mod xyz;

pub use channel::Channel;
