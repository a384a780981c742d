//! Files, scenes and importers for octalab. Nothing here is a public API.

#![forbid(unsafe_code)]

#[cfg(test)]
mod fixtures;
pub mod import;
pub mod io;
pub mod parallel;
pub mod scene;

use octalab_codec::catalogue;
