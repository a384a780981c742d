//! Two maps of an image's error, side by side.

use egui::{Rect, Vec2, pos2, vec2};
use foldhash::HashMap;
use image::RgbaImage;

use super::{Cell, heat_map};
use crate::render::{ErrorScale, Size};

/// The side of the square that each map is fitted into, and the space around it, in pixels.
const SIDE: f32 = 640.0;
const GAP: f32 = 16.0;
/// The room for the title and headings, and for the legend.
const ABOVE: f32 = 76.0;
const BELOW: f32 = 80.0;

/// Each of `pixels` is an index into an image of `[width, height]`, by rows from the top, with its
/// angle in degrees for each map. Pixels that are not listed stay blank.
pub fn error_maps(
    title: &str,
    headings: [&str; 2],
    [width, height]: [usize; 2],
    pixels: &[(usize, [f64; 2])],
) -> RgbaImage {
    // A sparse sample needs larger cells, or it would leave holes.
    let max_cells = if pixels.len() < 100_000 { 160 } else { 320 };
    let longer = width.max(height);
    let across = longer.min(max_cells);
    // Each cell shows its worst angle, so that a seam one pixel wide is not lost.
    let mut worst: HashMap<_, [f64; 2]> = HashMap::default();
    for &(pixel, [left, right]) in pixels {
        let cell = [pixel % width, pixel / width].map(|at| at * across / longer);
        let known = worst.entry(cell).or_default();
        *known = [known[0].max(left), known[1].max(right)];
    }

    let step = SIDE / across as f32;
    let [columns, rows] = [width, height].map(|length| (length * across).div_ceil(longer) as f32);
    let middles = [GAP + 0.5 * SIDE, 2.0 * GAP + 1.5 * SIDE];
    let mut cells = Vec::new();
    for ([column, row], angles) in worst {
        for (middle, angle) in middles.into_iter().zip(angles) {
            let corner =
                pos2(middle, ABOVE) + step * vec2(column as f32 - columns / 2.0, row as f32);
            let area = Rect::from_min_size(corner, Vec2::splat(step));
            cells.push(Cell { area, angle_deg: angle as f32 });
        }
    }
    let headings = [0, 1].map(|map| (pos2(middles[map], ABOVE - 8.0), headings[map].into()));
    let size = Size {
        width: (3.0 * GAP + 2.0 * SIDE) as u32,
        height: (ABOVE + step * rows + BELOW) as u32,
    };
    heat_map(size, title, &headings, &cells, ErrorScale::Logarithmic)
}
