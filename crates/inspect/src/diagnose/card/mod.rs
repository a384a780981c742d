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
mod view;

use anyhow::Result;
use image::RgbImage;

use self::{evidence::CardEvidence, locate::Search};
use super::{report::Diagnosis, verdict::decide};

/// `None` if the picture holds no card.
pub fn diagnose(picture: &RgbImage) -> Result<Option<Diagnosis>> {
    let reading = match locate::find(picture)? {
        Search::Nothing => return Ok(None),
        Search::Part => None,
        Search::Whole(view) => Some(CardEvidence::of(view)),
    };
    Ok(Some(report::describe(reading.as_ref(), &decide(&reading))))
}
