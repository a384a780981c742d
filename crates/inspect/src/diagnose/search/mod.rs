//! Finds the hypotheses that are worth scoring. It may prune for speed, and it decides nothing.

mod coarse;
mod exact;
mod lattice;
pub mod layouts;
mod rotated;
mod shortlist;

use super::model::{Hypothesis, Observations};

pub type Stage = fn(&Observations) -> Vec<Hypothesis>;

/// From the cheapest to the most expensive. A later one is needed only if nothing has survived.
pub fn stages(data: &Observations) -> &'static [Stage] {
    if data.is_statistical() { &[coarse::finalists] } else { exact::STAGES }
}
