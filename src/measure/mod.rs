//! A mode's error over many directions, how it looks on a model, its frame times, and plots.

pub mod advice;
pub mod bench;
pub mod contact_sheet;
pub mod direction_file;
mod error;
mod layers;
pub mod plots;
pub mod seen;

pub use error::{DEFAULT_SAMPLES, Directions, Measurement, error_over, measure};
