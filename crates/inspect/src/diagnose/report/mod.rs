//! A decision, in words and figures. No code reads the words.

mod alone;
mod capture;
mod card;
mod findings;
mod headline;
mod outliers;
mod paragraphs;
mod results;

use serde::Serialize;

pub use self::{
    capture::DecoderSearch,
    card::{CardReport, NO_CARD, TileReport, TileVerdict},
    results::{Candidate, ErrorMaps},
};
use super::{
    model::{Channels, Hypothesis, Observations},
    verdict::{Decision, Doubt, TestedStage, Verdict},
};
use crate::{
    catalogue::{ErrorSummary, Fault},
    check::Severity,
    registry::{Choice, choices},
};

const MAX_CANDIDATES: usize = 12;

choices! {
    Kind, "verdict" {
        Healthy = "healthy": "Healthy.",
        Fault = "fault": "Fault.",
        Unexplained = "unexplained": "Unexplained.",
        Insufficient = "insufficient": "This data cannot tell.",
    }
}

pub struct Diagnosis {
    pub(super) verdict: Verdict,
    headline: String,
    paragraphs: Vec<String>,
    /// The faults that the encoding can have and this data cannot show.
    pub untested: Vec<&'static Fault>,
    pub layout: Option<Channels>,
    /// Best first. With no match, the nearest misses.
    pub candidates: Vec<Candidate>,
    /// The encodings that fit as well as the first candidate's.
    pub alternatives: Vec<&'static str>,
    pub findings: Vec<DataFinding>,
    pub round_trip: Option<ErrorSummary>,
    pub maps: Option<ErrorMaps>,
    pub card: Option<CardReport>,
    pub(super) best: Option<Hypothesis>,
}

/// Something that was seen, whether or not it has a name.
#[derive(Clone, Debug, Serialize)]
pub struct DataFinding {
    pub kind: &'static str,
    /// The fraction of the pixels.
    pub share: f64,
    pub message: String,
    /// Whether it is no fault, whatever the verdict.
    #[serde(skip)]
    pub is_note: bool,
}

impl DataFinding {
    pub fn new(kind: &'static str, share: f64, message: impl Into<String>) -> Self {
        Self { kind, share, message: message.into(), is_note: false }
    }
}

pub fn describe(data: &Observations, decision: &Decision) -> Diagnosis {
    let best = decision.ranked.first();
    let located = best.filter(|it| decision.survivors > 0 || results::is_near(it, data));
    let untested = results::untested(data, decision);
    let mut diagnosis = Diagnosis {
        paragraphs: paragraphs::of(data, decision, located.is_some(), &untested),
        untested,
        layout: located
            .map(|it| it.hypothesis)
            .filter(|it| it.codec.encoding.is_some() || data.is_frame())
            .map(|it| it.layout.channels),
        candidates: results::candidates(data, decision),
        alternatives: results::alternatives(decision),
        findings: findings::of(data, decision, located),
        maps: best.filter(|_| data.is_frame()).map(|it| ErrorMaps::new(it, data)),
        best: best.map(|it| it.hypothesis),
        ..Diagnosis::of(&decision.verdict, headline::of(data, decision))
    };
    if matches!(decision.verdict, Verdict::Insufficient(Doubt::NoGeometry)) {
        alone::describe(data, &mut diagnosis);
    }
    diagnosis
}

impl Diagnosis {
    /// With nothing yet but its first line.
    pub(super) fn of(verdict: &Verdict, headline: String) -> Self {
        let (paragraphs, untested, layout, candidates, alternatives) = Default::default();
        let (findings, round_trip, maps, card, best) = Default::default();
        Self {
            verdict: verdict.clone(),
            headline,
            paragraphs,
            untested,
            layout,
            candidates,
            alternatives,
            findings,
            round_trip,
            maps,
            card,
            best,
        }
    }

    pub fn kind(&self) -> Kind {
        match self.verdict {
            Verdict::Healthy(_) => Kind::Healthy,
            Verdict::Fault(_) => Kind::Fault,
            Verdict::Unexplained(_) => Kind::Unexplained,
            Verdict::Insufficient(_) => Kind::Insufficient,
        }
    }

    /// The stages that a `healthy` or a `fault` covers.
    pub fn tested(&self) -> &[TestedStage] {
        match &self.verdict {
            Verdict::Healthy(accepted) | Verdict::Fault(accepted) => accepted.tested(),
            Verdict::Unexplained(_) | Verdict::Insufficient(_) => &[],
        }
    }

    /// Only what stands against the data is an error.
    pub fn severity_of(&self, finding: &DataFinding) -> Severity {
        let is_accused = matches!(self.kind(), Kind::Fault | Kind::Unexplained);
        if is_accused && !finding.is_note { Severity::Error } else { Severity::Note }
    }

    pub fn is_match(&self) -> bool {
        matches!(self.kind(), Kind::Healthy | Kind::Fault)
    }

    /// The verdict is in the first line, and the findings follow it.
    pub fn report(&self) -> Vec<String> {
        let headline = format!("{} {}", self.kind().summary(), self.headline);
        let findings = self
            .findings
            .iter()
            .map(|it| format!("{} ({}): {}", it.kind, percent(it.share), it.message));
        [headline].into_iter().chain(findings).chain(self.paragraphs.iter().cloned()).collect()
    }

    pub fn add(&mut self, paragraph: String) {
        self.paragraphs.push(paragraph);
    }

    pub(super) fn add_round_trip(&mut self, error: ErrorSummary, findings: Vec<DataFinding>) {
        self.round_trip = Some(error);
        self.findings.extend(findings);
        let [mean, most] = [error.mean_deg, error.max_deg].map(degrees);
        let worst = crate::catalogue::probe::vector(&error.worst.to_array(), 6);
        self.paragraphs.insert(0, format!(
            "Over {} random directions, axes and seams, the round trip is {mean} degrees off on average, and {most} at ({worst}). A NaN counts as 180.",
            error.count
        ));
    }

    /// For a round trip that nothing explains, from the diagnosis of each half alone.
    pub(super) fn add_blame(&mut self, encoder: &Self, decoder: &Self) {
        let alone = |half: &Self| match half.candidates.first().filter(|_| half.is_match()) {
            Some(it) if it.fault == "none" => format!("is a correct one for {}", it.encoding),
            Some(it) => format!("is one for {}, with {}", it.encoding, it.fault),
            None => "matches nothing in the catalogue".into(),
        };
        let culprit = match [encoder, decoder].map(|it| it.kind() == Kind::Healthy) {
            [true, false] => "The decoder is at fault. ",
            [false, true] => "The encoder is at fault. ",
            _ => "",
        };
        let (encoder, decoder) = (alone(encoder), alone(decoder));
        let blame =
            format!("{culprit}Taken alone, the encoder {encoder}, and the decoder {decoder}.");
        self.paragraphs.insert(0, blame);
    }
}

fn percent(fraction: f64) -> String {
    match fraction {
        0.0 | 1.0 | 0.001..=0.999 => format!("{:.1}%", 100.0 * fraction),
        ..0.001 => "under 0.1%".into(),
        _ => "over 99.9%".into(),
    }
}

/// To two digits at least, so that 0.007 and 178 do not read alike.
fn degrees(angle: f64) -> String {
    let decimals = (1.0 - angle.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{angle:.decimals$}")
}
