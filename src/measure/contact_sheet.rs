//! The picture of `advise`.

use egui::{Align2, Painter, pos2};
use image::{RgbaImage, imageops};

use super::advice::{CROP, Trial};
use crate::{
    plot::painting,
    render::{Size, labels},
};

/// How much a crop is enlarged.
const ZOOM: u32 = 2;

/// Each trial's worst crop, above the same place with true normals.
pub fn contact_sheet(trials: &[Trial], recommended: &Trial) -> RgbaImage {
    const HEADING: u32 = 50;
    const PITCH: u32 = ZOOM * CROP + 4;
    let tops = [HEADING, HEADING + PITCH + HEADING / 2];
    let size = Size { width: PITCH * trials.len() as u32, height: tops[1] + PITCH };
    let mut sheet = painting(size, |painter: &Painter| {
        for (column, trial) in (0..).zip(trials) {
            let verdict = match trial.is_visible() {
                true => "visible",
                false if trial.mode == recommended.mode => "RECOMMENDED",
                false => "not visible",
            };
            let heading = format!(
                "{}\n{} bytes, FLIP {:.3}: {verdict}",
                labels::describe(&trial.mode),
                trial.bytes(),
                trial.flip_local
            );
            for (text, top) in [heading, format!("true normals (both at {ZOOM}x)")].iter().zip(tops)
            {
                labels::tag(
                    painter,
                    pos2((column * PITCH) as f32, top as f32),
                    Align2::LEFT_BOTTOM,
                    text,
                    14.0,
                    PITCH as f32,
                );
            }
        }
    });
    for (column, trial) in (0..).zip(trials) {
        for (crop, top) in trial.crops.iter().zip(tops) {
            let large = RgbaImage::from_fn(ZOOM * crop.width(), ZOOM * crop.height(), |x, y| {
                crop[(x / ZOOM, y / ZOOM)]
            });
            imageops::replace(&mut sheet, &large, (column * PITCH).into(), top.into());
        }
    }
    sheet
}
