//! What a screenshot of the test card adds to a diagnosis.

use glam::DVec2;
use image::RgbaImage;
use serde::Serialize;

#[derive(Serialize)]
pub struct CardReport {
    pub version: u32,
    pub tiles: Vec<TileReport>,
    /// The card as if seen head on.
    #[serde(skip)]
    pub straightened: Option<RgbaImage>,
}

#[derive(Serialize)]
pub struct TileReport {
    pub name: &'static str,
    pub verdict: TileVerdict,
    pub seen: &'static str,
    /// In the straightened picture.
    #[serde(skip)]
    pub cell: [DVec2; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TileVerdict {
    Healthy,
    Fault,
    Unexplained,
    Insufficient,
    NotSupported,
}
