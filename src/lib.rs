//! Normal encodings as a library, and a Vulkan deferred renderer that shows what a G-buffer does to them.
//!
//! [`codec`] is the library, and with the default features off it is all there is. The renderer's
//! stable interface is its command line, so `run` is all of it that is public.

#![cfg_attr(not(feature = "renderer"), no_std)]
#![deny(unsafe_code, missing_docs, clippy::undocumented_unsafe_blocks)]

pub use octalab_codec::codec;

// `docs/architecture.md` says what each module does, and which others it imports.
#[cfg(feature = "renderer")]
mod app;
#[cfg(feature = "renderer")]
mod cli;
#[cfg(feature = "renderer")]
mod export;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(feature = "renderer")]
#[allow(unsafe_code)]
mod gpu;
#[cfg(feature = "renderer")]
mod lessons;
#[cfg(feature = "renderer")]
mod measure;
#[cfg(feature = "renderer")]
mod plot;
#[cfg(feature = "renderer")]
#[allow(unsafe_code)]
mod render;
#[cfg(feature = "renderer")]
mod user_codec;

/// Test data that the inner crates' tests use too.
#[cfg(all(test, feature = "renderer"))]
#[allow(dead_code)]
#[path = "../crates"]
mod fixtures {
    #[path = "assets/src/fixtures.rs"]
    mod assets;
    #[path = "codec/src/fixtures.rs"]
    mod codec;

    pub use self::{assets::*, codec::*};
}

#[cfg(feature = "renderer")]
pub use cli::run;
#[cfg(feature = "renderer")]
use {
    octalab_assets::{import, io, parallel, scene},
    octalab_codec::{catalogue, registry},
    octalab_inspect as inspect,
};
