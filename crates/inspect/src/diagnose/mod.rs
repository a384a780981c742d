//! Names the encoding and the fault in another engine's data. `docs/diagnose-method.md` has the method.
//!
//! Each route in `load` only makes observations. `search` proposes hypotheses, `verdict` scores them
//! and decides, and `report` puts the decision into words.

mod card;
mod fit;
mod load;
mod model;
mod report;
mod search;
#[cfg(test)]
mod tests;
mod verdict;

pub use card::diagnose as of_picture;
pub use load::texture_file::TextureFile;
pub use load::{
    buffers::Given,
    capture::{Located, Wanted, diagnose as of_capture},
    pixels::Pixel,
    round_trip::RoundTrip,
};
pub use model::{Channels, Viewport};
pub use report::{CardReport, DataFinding, Diagnosis, Kind, TileVerdict};

use std::path::Path;

use anyhow::{Context, Result};

use self::{
    model::Observations,
    verdict::{Decision, Doubt, TestedStage, Verdict},
};
use crate::catalogue::{Encoding, Format};

/// `path` is a file, or a folder from `--dump`.
pub fn of_buffer(path: &Path, given: Given) -> Result<Diagnosis> {
    let has_viewport = given.viewport.is_some();
    let data = load::buffers::read(path, given)?;
    Ok(if has_viewport { diagnose(&data) } else { in_any_viewport(&data) })
}

/// `None` for a file that may be a buffer: one that is no picture, or a PNG with no test card in it.
pub fn of_screenshot(path: &Path, is_mirrored: bool) -> Result<Option<Diagnosis>> {
    let Some((picture, format)) = load::texture_file::screenshot(path)? else { return Ok(None) };
    let of_card =
        card::diagnose(&picture, is_mirrored).with_context(|| path.display().to_string())?;
    Ok(of_card.or_else(|| (format != image::ImageFormat::Png).then(card::not_found)))
}

fn in_any_viewport(data: &Observations) -> Diagnosis {
    let (centred, mut in_corner) = (diagnose(data), None);
    let yields = centred.verdict.yields_to_corner(|| {
        Some(in_corner.insert(diagnose(&load::corner::off_centre(data)?)).verdict.clone())
    });
    in_corner.filter(|_| yields).unwrap_or(centred)
}

/// `encoding` is that of the target, if the user knows it.
pub fn of_pixels(
    format: &'static Format,
    encoding: Option<&'static Encoding>,
    pixels: &[Pixel],
) -> Result<Diagnosis> {
    let mut data = load::pixels::observe(format, pixels)?;
    data.known.encodings.retain(|it| encoding.is_none_or(|given| given == *it));
    Ok(diagnose(&data))
}

pub fn of_round_trip(trip: &RoundTrip) -> Result<Diagnosis> {
    let mut diagnosis = diagnose(&trip.observe(&[TestedStage::Encoder, TestedStage::Decoder])?);
    if diagnosis.kind() == Kind::Unexplained {
        let [encoder, decoder] =
            [TestedStage::Encoder, TestedStage::Decoder].map(|half| trip.observe(&[half]));
        diagnosis.add_blame(&diagnose(&encoder?), &diagnose(&decoder?));
    }
    diagnosis.add_round_trip(trip.error(), trip.findings());
    Ok(diagnosis)
}

fn diagnose(data: &Observations) -> Diagnosis {
    report::describe(data, &search_and_decide(data))
}

fn search_and_decide(data: &Observations) -> Decision<'_> {
    let mut decision = Decision::among(data, &[]);
    let is_hopeless =
        matches!(decision.verdict, Verdict::Insufficient(Doubt::Blank | Doubt::NoGeometry));
    for stage in search::stages(data).iter().filter(|_| !is_hopeless && data.spread > 0) {
        let mut candidates = stage(data);
        if !candidates.is_empty() {
            // The nearest misses so far stay in the running, for the report.
            candidates.extend(decision.ranked.iter().take(3).map(|it| it.hypothesis));
            decision = Decision::among(data, &candidates);
        }
        if decision.survivors > 0 {
            break;
        }
    }
    decision
}
