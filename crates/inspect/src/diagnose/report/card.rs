//! What a screenshot of the test card adds to a diagnosis.

use glam::DVec2;
use image::RgbaImage;
use serde::Serialize;

pub const NO_CARD: &str = "No test card was found. Its four square markers must be in view, light on dark, with the card at least 600 pixels wide. If your engine draws them black, check that it lights meshes which have no normal map.";

#[derive(Serialize)]
pub struct CardReport {
    pub version: u32,
    pub tiles: Vec<TileReport>,
    /// The card as if seen head on.
    #[serde(skip)]
    pub straightened: RgbaImage,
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
