//! The experiments: measure, diagnose, export, bench and the lessons. Knows nothing of windows.

pub mod bench;
pub mod diagnose;
pub mod direction_file;
pub mod dump;
mod exhibit;
pub mod explorer;
pub mod export;
mod lessons;
pub mod measure;
mod npy;
pub mod plots;
pub mod probe;
#[cfg(test)]
mod tests;

pub use exhibit::{Exhibit, Placement};
pub use lessons::Lesson;
