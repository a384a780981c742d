//! Plots, drawn on the CPU so that they need no Vulkan device.

mod card;
mod error_maps;
mod heat_map;
mod raster;
#[cfg(test)]
mod tests;

pub use card::card;
use egui::{Align2, Color32, FontId, Painter, Pos2};
pub use error_maps::error_maps;
pub use heat_map::{Cell, heat_map};
pub use raster::painting;

pub const PAPER: Color32 = Color32::from_rgb(20, 22, 28);

pub fn text(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32) {
    painter.text(at, anchor, text, FontId::proportional(size), Color32::WHITE);
}
