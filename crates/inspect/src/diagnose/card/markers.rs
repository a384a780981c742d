//! Finds QR codes in a picture, and reads them.

use glam::{DVec2, DVec3, IVec2, UVec2, dvec2, ivec2};
use image::{GrayImage, Luma, RgbImage};
use rqrr::{Grid, SimpleGrid};

use crate::io::panics;

/// Only the clearest are paired up, so that noise cannot make the search slow.
const MAX_FINDERS: usize = 48;

/// One of a QR code's three corner squares. Any line through its centre crosses dark and light as 1:1:3:1:1.
#[derive(Clone, Copy)]
struct Finder {
    centre: DVec2,
    module: f64,
    /// How many rows have found it.
    rows: f64,
}

/// The rough outline of each QR code of 21 modules, from its own top left, the likeliest first. It lies one
/// module too far right and down.
pub fn outlines(picture: &RgbImage, weights: DVec3) -> Vec<[DVec2; 4]> {
    let grey = |x: u32, y: u32| {
        let color = DVec3::from(picture.get_pixel(x, y).0.map(f64::from));
        Luma([(weights.dot(color - 127.5) + 127.5) as u8])
    };
    let mut finders = finders(&GrayImage::from_fn(picture.width(), picture.height(), grey));
    finders.retain(|it| it.rows >= it.module.max(2.0));
    finders.sort_by(|a, b| (b.rows / b.module).total_cmp(&(a.rows / a.module)));
    finders.truncate(MAX_FINDERS);

    let mut outlines = Vec::new();
    for corner in &finders {
        // The other two are 14 modules away. A code that is turned or foreshortened seems to have other modules.
        let step = |other: &Finder| (other.centre - corner.centre) / 14.0;
        let fits = |it: &&Finder| {
            (0.5..1.6).contains(&(step(it).length() / corner.module))
                && (0.6..1.6).contains(&(it.module / corner.module))
        };
        for (right, down) in finders
            .iter()
            .filter(fits)
            .flat_map(|a| finders.iter().filter(fits).map(move |b| (step(a), step(b))))
        {
            let skew = right.normalize().dot(down.normalize()).abs()
                + (right.length() / down.length()).ln().abs() / 2.0;
            if right.perp_dot(down) > 0.0 && skew < 0.5 {
                let at = |x: f64, y: f64| corner.centre + (x - 3.5) * right + (y - 3.5) * down;
                outlines.push((skew, [at(0.0, 0.0), at(22.0, 0.0), at(22.0, 22.0), at(0.0, 22.0)]));
            }
        }
    }
    outlines.sort_by(|a, b| a.0.total_cmp(&b.0));
    outlines.into_iter().map(|it| it.1).collect()
}

fn finders(greys: &GrayImage) -> Vec<Finder> {
    let (is_dark, size) = (darker_than_around(greys), UVec2::from(greys.dimensions()).as_ivec2());
    let at = |pixel: IVec2| {
        (pixel.min_element() >= 0 && pixel.cmplt(size).all())
            .then(|| is_dark(pixel.x as usize, pixel.y as usize))
    };
    // The middle of the pattern along one line, from `pixel`, and the size of its modules.
    let crossing = |pixel: IVec2, step: IVec2, reach: i32| {
        let runs = |step: IVec2| {
            let mut taken = 0;
            [true, false, true].map(|wanted| {
                let length = (taken..reach)
                    .take_while(|it| at(pixel + *it * step) == Some(wanted))
                    .count() as i32;
                taken += length;
                f64::from(length)
            })
        };
        let ([ahead, c, d], [behind, b, a]) = (runs(step), runs(-step));
        module_of([a, b, ahead + behind - 1.0, c, d]).map(|module| ((ahead - behind) / 2.0, module))
    };
    let mut found: Vec<Finder> = Vec::new();
    for y in 0..size.y {
        let row = Vec::from_iter((0..size.x as usize).map(|x| is_dark(x, y as usize)));
        let runs = Vec::from_iter(row.chunk_by(|a, b| a == b).scan(0, |end, run| {
            *end += run.len();
            Some((*end - run.len().div_ceil(2), run.len() as f64))
        }));
        for five in runs.windows(5).filter(|five| row[five[2].0]) {
            let Some(across) = module_of([0, 1, 2, 3, 4].map(|it| five[it].1)) else { continue };
            let (pixel, reach) = (ivec2(five[2].0 as i32, y), (12.0 * across) as i32);
            let Some((offset, down)) = crossing(pixel, IVec2::Y, reach) else { continue };
            let middle = pixel + IVec2::Y * offset as i32;
            let Some(((sideways, _), _)) = crossing(middle, IVec2::X, reach)
                .zip(crossing(middle, IVec2::ONE, reach).or(crossing(middle, ivec2(1, -1), reach)))
            else {
                continue;
            };
            let (centre, module) =
                (pixel.as_dvec2() + 0.5 + dvec2(sideways, offset), across.midpoint(down));
            match found
                .iter_mut()
                .rev()
                .take(MAX_FINDERS)
                .find(|it| it.centre.distance(centre) < 2.0 * module)
            {
                Some(known) => {
                    known.rows += 1.0;
                    known.centre = known.centre.lerp(centre, 1.0 / known.rows);
                }
                None => found.push(Finder { centre, module, rows: 1.0 }),
            }
        }
    }
    found
}

/// Bloom and blur thicken one colour, but leave the length of a dark and a light run together as it is.
fn module_of([a, b, middle, c, d]: [f64; 5]) -> Option<f64> {
    let module = (a + d + 2.0 * (b + c + middle)) / 12.0;
    let pairs = [(a + b, 2.0), (b + middle, 4.0), (middle + c, 4.0), (c + d, 2.0)];
    let fits = pairs.iter().all(|(length, modules)| (length / module - modules).abs() < 0.65);
    (fits && a.min(b).min(c).min(d) > 0.0 && middle > 1.5 * module).then_some(module)
}

/// `lightness` is that of each module, by column and row.
pub fn text(lightness: impl Fn(usize, usize) -> f64) -> Option<String> {
    let mean = (0..21 * 21).map(|at| lightness(at % 21, at / 21)).sum::<f64>() / (21.0 * 21.0);
    let grid = Grid::new(SimpleGrid::from_func(21, |x, y| lightness(x, y) < mean));
    panics::as_errors(|| Ok(grid.decode()?.1)).ok()
}

/// Against the middle of the range nearby, as AprilTag does (Wang and Olson 2016). The dark board would pull a mean so low
/// that thin modules are lost.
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
