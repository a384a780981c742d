//! What comes back from the device: pictures, stored codes, decoded normals and instruction counts.

pub mod cost;
pub mod dump;
pub mod inspector;
mod probe;
pub mod round_trip;
pub mod snapshot;
mod still;
