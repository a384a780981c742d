//! The normal encodings of octalab. Depend on `octalab`, and use `octalab::codec`: nothing else here is a public API.

#![cfg_attr(not(feature = "catalogue"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "catalogue")]
pub mod catalogue;
#[deny(missing_docs)]
pub mod codec;
#[cfg(all(test, feature = "catalogue"))]
mod fixtures;
#[cfg(feature = "catalogue")]
pub mod registry;
