//! The only place that can call data healthy or name its fault.
//!
//! Every route's evidence goes through the same four steps.

use super::doubts::Doubt;
use crate::{catalogue::Fault, registry::choices};

pub trait Evidence {
    /// 1. Power: could this data have refuted a hypothesis?
    fn doubt_about_power(&self) -> Option<Doubt>;
    /// 2. Fit: some hypothesis must survive every sample.
    fn mismatch(&self) -> Option<Mismatch>;
    /// 3. Agreement: what all that fit alike say.
    fn claims(&self) -> Result<Claims, Doubt>;
    /// 4. Health: having no named fault is not yet a pass.
    fn objection(&self) -> Option<Objection>;
}

#[derive(Clone)]
pub struct Claims {
    pub faults: Vec<&'static Fault>,
    pub tested: Vec<TestedStage>,
    pub blind_below: Option<f64>,
}

pub enum Objection {
    Mismatch(Mismatch),
    Doubt(Doubt),
}

choices! {
    TestedStage, "stage" {
        Encoder = "encoder": "From the true normal to the stored codes.",
        Decoder = "decoder": "From the stored codes to the normal that is lit.",
        Card = "card": "From a model's file to the normal that is lit, on the test card.",
    }
}

#[derive(Clone)]
pub enum Verdict {
    Healthy(Accepted),
    Fault(Accepted),
    Unexplained(Mismatch),
    Insufficient(Doubt),
}

/// Proof that the first hypothesis passed every step. No other file can make one.
#[derive(Clone)]
pub struct Accepted(Claims);

impl Accepted {
    pub fn faults(&self) -> &[&'static Fault] {
        &self.0.faults
    }

    pub fn tested(&self) -> &[TestedStage] {
        &self.0.tested
    }

    /// With depth as the reference, the size of the errors that would have gone unnoticed.
    pub fn blind_below(&self) -> Option<f64> {
        self.0.blind_below
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mismatch {
    NoSurvivor,
    /// With depth as the reference: none survives, but strong normal maps could be why.
    OffSurface,
    /// A codec predicts the data, and does not give the normals back.
    NoRoundTrip,
    /// The decoder returns normals on other axes than the encoder was given.
    Axes,
}

pub fn decide(evidence: &impl Evidence) -> Verdict {
    if let Some(doubt) = evidence.doubt_about_power() {
        return Verdict::Insufficient(doubt);
    }
    if let Some(mismatch) = evidence.mismatch() {
        return Verdict::Unexplained(mismatch);
    }
    match evidence.claims() {
        Err(doubt) => Verdict::Insufficient(doubt),
        Ok(claims) if !claims.faults.is_empty() => Verdict::Fault(Accepted(claims)),
        Ok(claims) => match evidence.objection() {
            Some(Objection::Mismatch(mismatch)) => Verdict::Unexplained(mismatch),
            Some(Objection::Doubt(doubt)) => Verdict::Insufficient(doubt),
            None => Verdict::Healthy(Accepted(claims)),
        },
    }
}
