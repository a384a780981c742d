//! Reads the card's QR codes.

use anyhow::{Context, Result, ensure};
use glam::{DVec3, dvec2};
use image::{GrayImage, Luma, RgbImage};
use rqrr::{BitGrid, PreparedImage};

use super::view::{Match, bilinear};
use crate::{
    io::panics,
    tools::card::{self, MARKERS},
};

/// The library would pair the corners of one marker with those of the markers beside and below it. So it is given
/// overlapping bands of this many rows, which hold only the upper two or the lower two.
const BAND: usize = 320;

/// Each marker that can be read, by its corner.
pub fn scan(picture: &RgbImage, zoom: f64, weights: DVec3) -> Result<Vec<(usize, [Match; 4])>> {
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
        let grids = image.detect_grids().into_iter().filter(|it| it.grid.size() == 21);
        let bits =
            |grid: &dyn BitGrid| Vec::from_iter((0..21 * 21).map(|at| grid.bit(at / 21, at % 21)));
        Ok(Vec::from_iter(
            grids.filter_map(|it| Some((it.decode().ok()?.1, it.bounds, top, bits(&it.grid)))),
        ))
    };
    let mut markers = Vec::new();
    let bands = (0..height.saturating_sub(BAND / 2).max(1)).step_by(BAND / 2);
    for (text, bounds, top, bits) in
        bands.flat_map(|top| panics::as_errors(|| read(top)).unwrap_or_default())
    {
        let Some(rest) = text.strip_prefix(card::MARKER_PREFIX) else { continue };
        let (version, corner) = rest.split_once(' ').unwrap_or((rest, ""));
        ensure!(
            version == card::VERSION.to_string(),
            "it shows version {version} of the test card, which needs a newer octalab"
        );
        let corner = corner
            .parse()
            .ok()
            .filter(|it| *it < MARKERS.len())
            .context("its marker names no corner")?;
        // A mirrored code is read with its rows for columns.
        let is_dark = card::marker(corner);
        let agreement = |swaps: bool| {
            let expected =
                |at: i32| if swaps { is_dark(at / 21, at % 21) } else { is_dark(at % 21, at / 21) };
            (0..).zip(&bits).filter(|(at, bit)| expected(*at) == **bit).count()
        };
        let order = if agreement(true) > agreement(false) { [0, 3, 2, 1] } else { [0, 1, 2, 3] };
        // The library's bounds are one module too large.
        let matches = [0, 1, 2, 3].map(|at| {
            let ((x, y), seen) =
                ([(0.0, 0.0), (22.0, 0.0), (22.0, 22.0), (0.0, 22.0)][at], bounds[order[at]]);
            (card::in_marker(corner, x, y), pixel(seen.x.into(), f64::from(seen.y) + top as f64))
        });
        markers.push((corner, matches));
    }
    Ok(markers)
}

/// Against the middle of the range nearby, as AprilTag does (Wang and Olson 2016). The library's own threshold is a
/// row's mean, which the dark board pulls so low that thin modules are lost.
fn darker_than_around(greys: &GrayImage) -> impl Fn(usize, usize) -> bool {
    const BLOCK: usize = 8;
    const LEAST_RANGE: u16 = 10;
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
        if high - low < LEAST_RANGE { 0 } else { low.midpoint(high) as u8 }
    };
    let thresholds = Vec::from_iter((0..ranges.len()).map(threshold));
    move |x, y| greys.as_raw()[y * width + x] < thresholds[y / BLOCK * columns + x / BLOCK]
}
