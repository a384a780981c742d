//! A mode's error over many directions, how it looks on a model, its frame times, and plots.

pub mod advice;
pub mod bench;
pub mod contact_sheet;
pub mod direction_file;
mod error;
pub mod plots;
pub mod seen;
mod subjects;

pub use error::{DEFAULT_SAMPLES, Measurement, Sample, error_over, measure};
