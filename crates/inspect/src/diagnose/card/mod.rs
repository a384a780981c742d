//! The route from a screenshot of the test card.
//!
//! The card is flat, so one homography undoes the camera. Its plain tiles are then a table from normal to colour
//! (Hertzmann and Seitz 2005, "Example-based photometric stereo"), which predicts every other tile under
//! any set of causes. No lighting model is needed.

mod causes;
mod evidence;
mod light;
mod locate;
mod markers;
mod normal_view;
mod report;
mod tile;
mod view;

use anyhow::Result;
use image::RgbImage;

use self::{evidence::CardEvidence, locate::Search};
use super::{
    report::Diagnosis,
    verdict::{CardDoubt, decide},
};

/// `None` if the picture holds no card. `is_mirrored` says that a normal view is meant to be left-handed.
pub fn diagnose(picture: &RgbImage, is_mirrored: bool) -> Result<Option<Diagnosis>> {
    let reading = match locate::find(picture)? {
        Search::Nothing => return Ok(None),
        Search::Part => Err(CardDoubt::Partial),
        Search::Several => Err(CardDoubt::Several),
        Search::Whole(version, view) => CardEvidence::of(version, view, is_mirrored),
    };
    Ok(Some(report::describe(reading.as_ref().ok(), &decide(&reading))))
}

/// For a picture that can only be a screenshot.
pub fn not_found() -> Diagnosis {
    report::describe(None, &decide(&Err(CardDoubt::NotFound)))
}
