//! Angles as coloured cells.

use egui::{Align2, Pos2, Rect, vec2};
use image::RgbaImage;

use super::{PAPER, painting, text};
use crate::render::{ErrorScale, Size, labels};

pub struct Cell {
    pub area: Rect,
    pub angle_deg: f32,
}

/// The cells under a title and some headings, with a legend below.
pub fn heat_map(
    size: Size,
    title: &str,
    headings: &[(Pos2, String)],
    cells: &[Cell],
    scale: ErrorScale,
) -> RgbaImage {
    painting(size, |painter| {
        let page = painter.clip_rect();
        painter.rect_filled(page, 0.0, PAPER);
        text(painter, page.center_top() + vec2(0.0, 14.0), Align2::CENTER_TOP, title, 18.0);
        for (at, heading) in headings {
            text(painter, *at, Align2::CENTER_BOTTOM, heading, 14.0);
        }
        let mut mesh = egui::Mesh::default();
        for cell in cells {
            mesh.add_colored_rect(cell.area, labels::color_at(scale.place(cell.angle_deg)));
        }
        painter.add(mesh);
        let bottom = page.center_bottom() - vec2(0.0, 8.0);
        labels::legend(
            painter,
            Align2::CENTER_BOTTOM.anchor_size(bottom, vec2(440.0, 58.0)),
            scale,
        );
    })
}
