//! The one rule by which every route reaches its verdict.

mod codec;
mod decide;
mod doubts;
mod rank;
mod score;
mod space;
mod systematic;
pub mod thresholds;

pub use codec::Decision;
pub use decide::{Accepted, Claims, Evidence, Mismatch, Objection, Part, Verdict, decide};
pub use doubts::{CardDoubt, Doubt};
pub use score::Scored;
