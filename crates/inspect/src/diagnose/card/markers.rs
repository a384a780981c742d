//! Finds QR codes in a picture, and reads them.

use glam::{DVec2, DVec3, dvec2};
use image::{GrayImage, Luma, RgbImage};
use rqrr::{BitGrid, Grid, PreparedImage, SimpleGrid};

use super::view::bilinear;
use crate::io::panics;

/// The library would pair the corners of one marker with those of the markers beside and below it. So it is given
/// overlapping bands of this many rows, which hold only the upper two or the lower two.
const BAND: usize = 320;

/// The rough outline of each small QR code, clockwise from its own top left. It lies one module too far right and down.
pub fn outlines(picture: &RgbImage, zoom: f64, weights: DVec3) -> Vec<[DVec2; 4]> {
    let size = (dvec2(picture.width().into(), picture.height().into()) * zoom).as_uvec2();
    let pixel = |x: f64, y: f64| dvec2(x, y) / zoom;
    let grey = |x: u32, y: u32| {
        let color = bilinear(picture, pixel(f64::from(x) + 0.5, f64::from(y) + 0.5));
        Luma([(weights.dot(color - 127.5) + 127.5) as u8])
    };
    let greys = GrayImage::from_fn(size.x, size.y, grey);
    let (is_dark, [width, height]) =
        (darker_than_around(&greys), size.to_array().map(|it| it as usize));
    let read = |top: usize| {
        let mut image =
            PreparedImage::prepare_from_bitmap(width, BAND.min(height - top), |x, y| {
                is_dark(x, top + y)
            });
        let outline = |bounds: [rqrr::Point; 4]| {
            // Under perspective, the library's own guess at the fourth corner is worse than a parallelogram's.
            let [a, b, _, d] = bounds.map(|it| pixel(it.x.into(), f64::from(it.y) + top as f64));
            [a, b, b + d - a, d]
        };
        let grids = image.detect_grids().into_iter().filter(|it| it.grid.size() == 21);
        Ok(Vec::from_iter(grids.map(|it| outline(it.bounds))))
    };
    let bands = (0..height.saturating_sub(BAND / 2).max(1)).step_by(BAND / 2);
    bands.flat_map(|top| panics::as_errors(|| read(top)).unwrap_or_default()).collect()
}

/// `lightness` is that of each module, by column and row.
pub fn text(lightness: impl Fn(usize, usize) -> f64) -> Option<String> {
    let mean = (0..21 * 21).map(|at| lightness(at % 21, at / 21)).sum::<f64>() / (21.0 * 21.0);
    let grid = Grid::new(SimpleGrid::from_func(21, |x, y| lightness(x, y) < mean));
    panics::as_errors(|| Ok(grid.decode()?.1)).ok()
}

/// Against the middle of the range nearby, as AprilTag does (Wang and Olson 2016). The library's own threshold is a
/// row's mean, which the dark board pulls so low that thin modules are lost.
fn darker_than_around(greys: &GrayImage) -> impl Fn(usize, usize) -> bool {
    const BLOCK: usize = 8;
    const MIN_RANGE: u16 = 10;
    let (width, columns) = (greys.width() as usize, (greys.width() as usize).div_ceil(BLOCK));
    let widen = |a: [u8; 2], b: [u8; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let mut ranges = vec![[u8::MAX, 0]; columns * (greys.height() as usize).div_ceil(BLOCK)];
    for (x, y, &Luma([grey])) in greys.enumerate_pixels() {
        let range = &mut ranges[y as usize / BLOCK * columns + x as usize / BLOCK];
        *range = widen(*range, [grey; 2]);
    }
    let threshold = |block: usize| {
        let around = (0..25).filter_map(|at| {
            ranges.get((block + at / 5 * columns + at % 5).checked_sub(2 * columns + 2)?)
        });
        let [low, high] = around.copied().fold(ranges[block], widen).map(u16::from);
        if high - low < MIN_RANGE { 0 } else { low.midpoint(high) as u8 }
    };
    let thresholds = Vec::from_iter((0..ranges.len()).map(threshold));
    move |x, y| greys.as_raw()[y * width + x] < thresholds[y / BLOCK * columns + x / BLOCK]
}
