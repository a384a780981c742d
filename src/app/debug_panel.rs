//! The panel on the right: the pixel inspector, and the frame's error with its histogram.

use egui::{
    Align2, Color32, FontId, Painter, Rect, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2,
};
use glam::DVec3;

use super::{
    readout::{BINS, Readout},
    state::{Inspector, State},
    widgets::{Readings, grid, heading, reading},
};
use crate::{
    catalogue::{angle_deg, probe},
    render::{ErrorScale, Inspection, labels},
};

/// How many pixels to each side the brightness plot covers.
pub const LINE_REACH: i32 = 64;

pub fn show(ui: &mut Ui, state: &State, readings: &Readings) {
    if state.inspector != Inspector::Off {
        heading(
            ui,
            if matches!(state.inspector, Inspector::Pinned(_)) {
                "Pixel (click to let go)"
            } else {
                "Pixel (click to pin)"
            },
        );
        if let Some(inspection) = &readings.inspection {
            ui.horizontal(|ui| {
                magnifier(ui, inspection);
                brightness(ui, inspection);
            });
            grid(ui, "pixel", |ui| {
                values(inspection).into_iter().for_each(|(name, text)| reading(ui, name, text))
            });
        }
        ui.separator();
    }
    if state.shows_readout {
        heading(ui, "The frame's error");
        if readings.readouts.is_empty() {
            ui.label("It is measured once the picture holds still.");
        }
        for (index, readout) in readings.readouts.iter().enumerate() {
            ui.strong(labels::describe(&readout.mode));
            grid(ui, index, |ui| summary(ui, readout));
            histogram(ui, readout, state.presentation.settings.error_scale);
        }
    }
}

fn values(inspection: &Inspection) -> Vec<(&'static str, String)> {
    let vector = |values: &[f64]| probe::vector(values, 4);
    let stored = &inspection.stored.to_array()[..inspection.mode.format().channels()];
    let mut rows = vec![
        ("pixel", format!("{}, {}", inspection.pixel.x, inspection.pixel.y)),
        ("mode", inspection.mode.to_string()),
    ];
    if inspection.truth == DVec3::ZERO {
        rows.push(("", "background".into()));
        return rows;
    }
    rows.extend([
        ("true normal", vector(&inspection.truth.to_array())),
        ("written", vector(&inspection.written.to_array()[..inspection.mode.channels()])),
        ("stored", probe::codes(inspection.mode.format(), stored)),
        ("in hex", probe::hex(inspection.mode.format(), stored)),
        ("decoded", vector(&inspection.decoded.to_array())),
        ("length", vector(&[inspection.decoded.length()])),
        ("error", format!("{}°", vector(&[angle_deg(inspection.truth, inspection.decoded)]))),
        ("linear light", vector(&inspection.light.to_array())),
    ]);
    rows.extend(
        inspection.color_at(0, 0).map(|[r, g, b, _]| ("on screen", format!("{r}, {g}, {b}"))),
    );
    rows
}

fn plot_area(ui: &mut Ui, size: egui::Vec2) -> (Rect, Painter) {
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    painter.rect_filled(response.rect, 2.0, Color32::from_gray(6));
    (response.rect, painter)
}

fn small(painter: &Painter, at: egui::Pos2, anchor: Align2, text: impl ToString) {
    painter.text(at, anchor, text, FontId::proportional(11.0), Color32::LIGHT_GRAY);
}

/// Each pixel is a flat square, so nothing is filtered.
fn magnifier(ui: &mut Ui, inspection: &Inspection) {
    const ZOOM: f32 = 8.0;
    let reach = -Inspection::REACH..=Inspection::REACH;
    let (area, painter) = plot_area(ui, egui::Vec2::splat(ZOOM * reach.clone().count() as f32));
    let cell = |right: i32, down: i32| {
        Rect::from_center_size(
            area.center() + ZOOM * vec2(right as f32, down as f32),
            egui::Vec2::splat(ZOOM),
        )
    };
    let mut pixels = egui::Mesh::default();
    for (right, down) in
        reach.clone().flat_map(|right| reach.clone().map(move |down| (right, down)))
    {
        if let Some([r, g, b, _]) = inspection.color_at(right, down) {
            pixels.add_colored_rect(cell(right, down), Color32::from_rgb(r, g, b));
        }
    }
    painter.add(pixels);
    painter.rect_stroke(cell(0, 0), 0.0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Outside);
}

/// Luma along the row through the pixel, scaled to fill the plot.
fn brightness(ui: &mut Ui, inspection: &Inspection) {
    let (area, painter) = plot_area(ui, vec2(144.0, 120.0));
    // The weights are those of Rec. 709.
    let luma = |[r, g, b, _]: [u8; 4]| {
        0.2126 * f32::from(r) + 0.7152 * f32::from(g) + 0.0722 * f32::from(b)
    };
    let line: Vec<_> = (-LINE_REACH..=LINE_REACH)
        .filter_map(|right| Some((right as f32, luma(inspection.color_at(right, 0)?))))
        .collect();
    let (low, high) = line
        .iter()
        .fold((255.0_f32, 0.0_f32), |(low, high), (_, luma)| (low.min(*luma), high.max(*luma)));
    // Over fewer levels than this, the screen's own rounding would look like banding.
    let high = high.max(low + 12.0);
    let inner = area.shrink2(vec2(4.0, 16.0));
    let place = |&(right, luma): &(f32, f32)| {
        pos2(
            inner.center().x + right / LINE_REACH as f32 * inner.width() / 2.0,
            egui::remap(luma, low..=high, inner.bottom()..=inner.top()),
        )
    };
    painter.vline(area.center().x, inner.y_range(), Stroke::new(1.0, Color32::from_gray(70)));
    painter.add(Shape::line(line.iter().map(place).collect(), Stroke::new(1.2, Color32::WHITE)));
    small(&painter, area.left_top() + vec2(3.0, 1.0), Align2::LEFT_TOP, format!("{high:.0}"));
    small(&painter, area.left_bottom() + vec2(3.0, -1.0), Align2::LEFT_BOTTOM, format!("{low:.0}"));
    small(
        &painter,
        area.right_bottom() - vec2(3.0, 1.0),
        Align2::RIGHT_BOTTOM,
        "luma along the line",
    );
}

fn summary(ui: &mut Ui, readout: &Readout) {
    let (error, light) = (&readout.error, &readout.light);
    reading(ui, "mean, max", format!("{:.4}°, {:.4}°", error.mean_deg, error.max_deg));
    reading(
        ui,
        "light, no effects",
        format!("{:.1}, {:.1} levels", light.mean_levels, light.max_levels),
    );
    if let Some(fraction) = readout.fraction_affected {
        reading(ui, "affected by the fault", format!("{:.1}% of pixels", 100.0 * fraction));
    }
}

fn histogram(ui: &mut Ui, readout: &Readout, scale: ErrorScale) {
    let (area, painter) = plot_area(ui, vec2(272.0, 68.0));
    let bars = Rect::from_min_max(area.min + vec2(16.0, 4.0), area.max - vec2(16.0, 16.0));
    let tallest = readout.histogram.into_iter().max().unwrap_or(0).max(1) as f32;
    let across = |place: f32| egui::lerp(bars.x_range(), place);
    for (bin, count) in readout.histogram.into_iter().enumerate().filter(|(_, count)| *count > 0) {
        let [from, to] = [bin, bin + 1].map(|edge| edge as f32 / BINS as f32);
        // A few affected pixels must still show.
        let height = (count as f32 / tallest * bars.height()).max(1.5);
        let bar = Rect::from_x_y_ranges(
            across(from)..=across(to),
            bars.bottom() - height..=bars.bottom(),
        );
        painter.rect_filled(bar, 0.0, labels::color_at(from).lerp_to_gamma(Color32::WHITE, 0.15));
    }
    for angle in labels::ticks(scale) {
        small(
            &painter,
            pos2(across(scale.place(angle)), bars.bottom() + 2.0),
            Align2::CENTER_TOP,
            format!("{}°", labels::short(angle)),
        );
    }
}
