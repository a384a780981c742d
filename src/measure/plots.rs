//! Plots of measurements.

use anyhow::Result;
use egui::{Align2, Color32, FontId, Rect, Stroke, pos2, vec2};
use glam::{DVec2, DVec3, dvec2};
use image::RgbaImage;

use super::Measurement;
use crate::{
    catalogue::{Domain, angle_deg, lower_bound_max_deg},
    plot::{Cell, PAPER, heat_map, painting, text},
    render::{ErrorScale, Mode, RoundTrip, Size},
};

const GRID: Color32 = Color32::from_gray(58);
/// Two of Okabe and Ito's hues.
const BLUE: Color32 = Color32::from_rgb(86, 180, 233);
const ORANGE: Color32 = Color32::from_rgb(230, 159, 0);

/// The worst error in each small cell of both hemispheres, in Lambert's equal-area projection.
pub fn over_sphere(trip: &mut RoundTrip, mode: &Mode) -> Result<RgbaImage> {
    const CELLS_ACROSS: u16 = 140;
    const CELL_PIXELS: f32 = 3.0;
    const SAMPLES_IN_A_CELL: usize = 64;
    let diameter = f32::from(CELLS_ACROSS) * CELL_PIXELS;
    let mut random = fastrand::Rng::with_seed(1);
    let (mut cells, mut headings) = (Vec::new(), Vec::new());
    for (left, side, heading) in [(40.0, 1.0, "z > 0"), (500.0, -1.0, "z < 0")] {
        headings.push((
            pos2(left + diameter / 2.0, 68.0),
            format!("{heading}, with +X to the right and +Y up"),
        ));
        let on_disc = |cell: DVec2| (2.0 * cell / f64::from(CELLS_ACROSS) - 1.0) * dvec2(1.0, -1.0);
        let grid = (0..CELLS_ACROSS)
            .flat_map(|y| (0..CELLS_ACROSS).map(move |x| dvec2(x.into(), y.into())));
        let inside: Vec<_> = grid.filter(|cell| on_disc(cell + 0.5).length() < 1.0).collect();
        let mut direction = |cell: &DVec2| {
            let point =
                on_disc(cell + dvec2(random.f64(), random.f64())).clamp_length_max(1.0 - 1e-6);
            (point * (2.0 - point.length_squared()).sqrt())
                .extend(side * (1.0 - point.length_squared()))
        };
        let directions: Vec<DVec3> = inside
            .iter()
            .flat_map(|cell| [(); SAMPLES_IN_A_CELL].map(|()| direction(cell)))
            .collect();
        let returned = trip.send(mode, &directions)?;
        let angles: Vec<_> = directions
            .iter()
            .zip(returned.decoded()?)
            .map(|(&truth, decoded)| angle_deg(truth, decoded) as f32)
            .collect();
        cells.extend(inside.iter().zip(angles.chunks(SAMPLES_IN_A_CELL)).map(|(cell, angles)| {
            Cell {
                area: Rect::from_min_size(
                    pos2(left, 76.0) + vec2(cell.x as f32, cell.y as f32) * CELL_PIXELS,
                    egui::Vec2::splat(CELL_PIXELS),
                ),
                angle_deg: angles.iter().copied().fold(0.0, f32::max),
            }
        }));
    }
    let worst = cells.iter().map(|cell| cell.angle_deg).fold(f32::MIN_POSITIVE, f32::max);
    let title = format!("{mode}: the worst error in each cell");
    Ok(heat_map(
        Size { width: 960, height: 576 },
        &title,
        &headings,
        &cells,
        ErrorScale::UpTo(worst),
    ))
}

/// Each encoding's best worst case at each number of bits, over the lower bound.
pub fn against_bits(device: &str, results: &[Measurement]) -> RgbaImage {
    let area = Rect::from_min_max(pos2(80.0, 60.0), pos2(1250.0, 780.0));
    let (bits_range, decades) = (14.0..=52.0, -3.0..=2.3);
    let place = |bits: u32, degrees: f64| {
        let y = egui::remap(
            degrees.max(1e-9).log10() as f32,
            decades.clone(),
            area.bottom()..=area.top(),
        );
        pos2(egui::remap_clamp(bits as f32, bits_range.clone(), area.x_range()), y)
    };
    let mut shown: Vec<&Measurement> = Vec::new();
    for result in results {
        if !shown.iter().any(|best| {
            (best.mode.codec(), best.mode.bits()) == (result.mode.codec(), result.mode.bits())
        }) {
            shown.push(result);
        }
    }
    shown.sort_by(|a, b| b.error.max_deg.total_cmp(&a.error.max_deg));

    painting(Size { width: 1280, height: 840 }, |painter| {
        painter.rect_filled(painter.clip_rect(), 0.0, PAPER);
        let title = format!("Worst error in degrees against bits, on {device}");
        text(painter, pos2(area.center().x, 18.0), Align2::CENTER_TOP, &title, 18.0);
        for degrees in [0.001, 0.01, 0.1, 1.0, 10.0, 100.0] {
            let y = place(0, degrees).y;
            painter.hline(area.x_range(), y, Stroke::new(1.0, GRID));
            text(
                painter,
                pos2(area.left() - 8.0, y),
                Align2::RIGHT_CENTER,
                &degrees.to_string(),
                13.0,
            );
        }
        for bits in (16..=48).step_by(4) {
            painter.vline(place(bits, 1.0).x, area.y_range(), Stroke::new(1.0, GRID));
            text(
                painter,
                pos2(place(bits, 1.0).x, area.bottom() + 8.0),
                Align2::CENTER_TOP,
                &bits.to_string(),
                13.0,
            );
        }
        text(
            painter,
            area.center_bottom() + vec2(0.0, 30.0),
            Align2::CENTER_TOP,
            "bits that hold the normal",
            14.0,
        );
        let bound = |bits| place(bits, lower_bound_max_deg(bits, Domain::Sphere));
        painter.with_clip_rect(area).line_segment([bound(14), bound(52)], Stroke::new(2.0, ORANGE));
        painter.text(
            bound(26) + vec2(-12.0, 12.0),
            Align2::RIGHT_TOP,
            "the lower bound: no code of the whole sphere is below it",
            FontId::proportional(14.0),
            ORANGE,
        );
        text(
            painter,
            area.right_top() + vec2(0.0, 4.0),
            Align2::RIGHT_TOP,
            "hollow: one hemisphere only",
            13.0,
        );

        let points: Vec<_> =
            shown.iter().map(|result| place(result.mode.bits(), result.error.max_deg)).collect();
        let mut taken: Vec<_> =
            points.iter().map(|&point| Rect::from_center_size(point, vec2(8.0, 8.0))).collect();
        for (result, point) in shown.iter().zip(points) {
            let name = painter.layout_no_wrap(
                result.mode.codec().to_string(),
                FontId::proportional(12.0),
                Color32::WHITE,
            );
            // Each label takes the nearest free height beside its point.
            let at = |step: u16| {
                Align2::LEFT_CENTER.anchor_size(
                    point
                        + vec2(
                            20.0,
                            f32::from(step / 2) * if step.is_multiple_of(2) { -2.0 } else { 2.0 },
                        ),
                    name.size(),
                )
            };
            let label = (0..200)
                .map(at)
                .find(|label| !taken.iter().any(|other| other.intersects(*label)))
                .unwrap_or(at(0));
            taken.push(label.shrink(1.0));
            painter.line_segment(
                [point, label.left_center() - vec2(2.0, 0.0)],
                Stroke::new(1.0, Color32::GRAY),
            );
            let fill = if result.mode.domain() == Domain::Sphere { BLUE } else { PAPER };
            painter.circle(point, 3.5, fill, Stroke::new(1.5, BLUE));
            painter.galley(label.min, name, Color32::WHITE);
        }
    })
}
