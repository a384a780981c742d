//! The one rule by which every route reaches its verdict.

mod combine;
mod decide;
mod depth_evidence;
mod doubts;
mod exact_evidence;
mod rank;
mod ranking;
mod score;
pub mod space;
mod systematic;
pub mod thresholds;

pub use decide::{Accepted, Claims, Evidence, Mismatch, Objection, TestedStage, Verdict, decide};
pub use doubts::{CardDoubt, Doubt};
pub use ranking::Decision;
pub use score::Scored;
