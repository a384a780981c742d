//! A Vulkan deferred renderer that shows and measures what a G-buffer does to normals.
//!
//! The command line is the stable interface, so [`run`] is all that is public.
//! Each module imports only those declared before it; `docs/architecture.md` has the map.

#![deny(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod limits;

mod files;

mod registry;

mod codec;

mod scene;

#[allow(unsafe_code)]
mod gpu;

#[allow(unsafe_code)]
mod render;

mod lab;

mod app;

mod cli;

pub use cli::run;

#[cfg(fuzzing)]
pub mod fuzz;
