//! Fits a hypothesis's pose to the observations.

mod align;
mod least_squares;

pub use align::{Aligner, Fit, PROBE, STEEPEST};
pub use least_squares::NormalEquations;
