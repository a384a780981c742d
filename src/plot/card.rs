//! The straightened test card, with each tile's result.

use egui::{Align2, Color32, Rect, Stroke, StrokeKind, pos2};
use image::RgbaImage;

use super::raster::painting_over;
use crate::{
    inspect::diagnose::{CardReport, TileVerdict},
    render::labels,
};

pub fn card(report: &CardReport) -> RgbaImage {
    painting_over(report.straightened.clone(), |painter| {
        for tile in &report.tiles {
            // Okabe and Ito's hues.
            let (color, words) = match tile.verdict {
                TileVerdict::Healthy => (Color32::from_rgb(0, 158, 115), ""),
                TileVerdict::Fault | TileVerdict::Unexplained => {
                    (Color32::from_rgb(230, 110, 0), tile.seen)
                }
                TileVerdict::Insufficient => (Color32::GRAY, "cannot tell"),
                TileVerdict::NotSupported => (Color32::GRAY, "not supported"),
            };
            let [low, high] = tile.cell.map(|it| pos2(it.x as f32, it.y as f32));
            let cell = Rect::from_min_max(low, high);
            painter.rect_stroke(cell, 6.0, Stroke::new(3.0, color), StrokeKind::Middle);
            if !words.is_empty() {
                labels::tag(
                    painter,
                    cell.center_top() - egui::vec2(0.0, 8.0),
                    Align2::CENTER_CENTER,
                    words,
                    13.0,
                    cell.width(),
                );
            }
        }
    })
}
