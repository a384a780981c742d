//! The tools of octalab for other people's files. They need no GPU, and cannot import the engine.
//! Nothing here is a public API.

#![forbid(unsafe_code)]

pub mod card;
pub mod check;
pub mod diagnose;
pub mod fix;

#[cfg(test)]
#[allow(dead_code)]
#[path = "../../codec/src/fixtures.rs"]
mod fixtures;

use octalab_assets::{import, io, parallel, scene};
use octalab_codec::{catalogue, registry};
