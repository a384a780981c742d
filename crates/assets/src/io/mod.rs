//! Users' files in, and ours out.

pub mod dump;
pub mod files;
pub mod glb;
mod interrupts;
pub mod limits;
pub mod npy;
pub mod outputs;
pub mod panics;
pub mod renderdoc;
mod staging;
