//! What the commands do besides drawing: a folder for each job.

pub mod card;
pub mod check;
pub mod diagnose;
pub mod export;
pub mod fix;
#[cfg(fuzzing)]
pub mod fuzz;
pub mod measure;
pub mod plot;
pub mod user_codec;
