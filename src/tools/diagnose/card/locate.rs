//! Finds the card in a picture by its four QR codes.

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;
use rqrr::{BitGrid, PreparedImage};

use crate::tools::{
    card::{self, MARKERS, MODULE, SIZE},
    diagnose::fit::NormalEquations,
};
use crate::{io::panics, parallel};

/// Markers show in a lit picture's luminance. In a normal view they show in red whichever axis is up, and may be inverted.
const GREYS: [DVec3; 3] = [dvec3(0.3, 0.6, 0.1), DVec3::X, DVec3::NEG_X];
/// A marker that correlates less than this with its pattern is hidden.
const LEAST_MATCH: f64 = 0.5;

pub enum Search<'a> {
    Nothing,
    /// Some markers, and not all four.
    Part,
    Whole(View<'a>),
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    picture: &'a RgbImage,
    /// From the card's cells to pixels.
    homography: DMat3,
}

/// A point of the card, and its pixel.
type Match = (DVec2, DVec2);

pub fn find(picture: &RgbImage) -> Result<Search<'_>> {
    let mut found: [Option<[Match; 4]>; 4] = [None; 4];
    let whole = [DVec2::ZERO, dvec2(picture.width().into(), picture.height().into())];
    // Small modules are read better when enlarged, and that is affordable only in a small area.
    let zoom = |[low, high]: [DVec2; 2]| (3e6 / (high - low).element_product()).sqrt().min(3.0);
    let mut tries = vec![(whole, zoom(whole).min(1.0)), (whole, zoom(whole).max(1.0))];
    while let Some((area, zoom)) = (!tries.is_empty()).then(|| tries.remove(0)) {
        let mut weights = GREYS[0];
        for greys in [&GREYS[..1], &GREYS[1..]] {
            for (&grey, markers) in
                greys.iter().zip(parallel::map(greys, |&it| scan(picture, area, zoom, it)))
            {
                for (corner, matches) in markers? {
                    (found[corner], weights) = (Some(matches), grey);
                }
            }
            if found.iter().flatten().count() > 1
                && let Some(view) = aligned(
                    picture,
                    &found.iter().flatten().flatten().copied().collect::<Vec<_>>(),
                    weights,
                )
            {
                return Ok(Search::Whole(view));
            }
        }
        if let Some([(_, a), _, (_, c), _]) =
            found.iter().flatten().next().filter(|_| tries.is_empty() && area == whole)
        {
            let reach = 1.5 * SIZE.x * a.distance(*c);
            let around = [(*a - reach).max(whole[0]), (*a + reach).min(whole[1])].map(DVec2::floor);
            tries.extend((around != whole).then_some((around, 2.0)));
        }
    }
    Ok(if found.iter().any(Option::is_some) { Search::Part } else { Search::Nothing })
}

/// Each marker that can be read, by its corner.
fn scan(
    picture: &RgbImage,
    [low, high]: [DVec2; 2],
    zoom: f64,
    weights: DVec3,
) -> Result<Vec<(usize, [Match; 4])>> {
    let (size, black) = (((high - low) * zoom).as_uvec2(), (-255.0 * weights.x).max(0.0));
    let pixel = |x: f64, y: f64| low + dvec2(x, y) / zoom;
    let grey = |x, y| {
        (black + weights.dot(bilinear(picture, pixel(x as f64 + 0.5, y as f64 + 0.5)))) as u8
    };
    let read = || {
        let mut image =
            PreparedImage::prepare_from_greyscale(size.x as usize, size.y as usize, grey);
        let grids = image.detect_grids().into_iter().filter(|it| it.grid.size() == 21);
        let bits =
            |grid: &dyn BitGrid| Vec::from_iter((0..21 * 21).map(|at| grid.bit(at / 21, at % 21)));
        Ok(Vec::from_iter(
            grids.filter_map(|it| Some((it.decode().ok()?.1, it.bounds, bits(&it.grid)))),
        ))
    };
    let mut markers = Vec::new();
    for (text, bounds, bits) in panics::as_errors(read).unwrap_or_default() {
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
            (card::in_marker(corner, x, y), pixel(seen.x.into(), seen.y.into()))
        });
        markers.push((corner, matches));
    }
    Ok(markers)
}

/// Slides each marker's pattern to where it matches best, which also finds those that could not be read.
fn aligned<'a>(picture: &'a RgbImage, matches: &[Match], weights: DVec3) -> Option<View<'a>> {
    let mut view = View { picture, homography: homography(matches) };
    let mut best = [0.0; 4];
    for (step, steps) in [(0.6, 20), (0.3, 4), (0.08, 4)] {
        let centres = [0, 1, 2, 3].map(|corner| {
            let is_dark = card::marker(corner);
            let modules = Vec::from_iter((0..23 * 23).map(|at| (at % 23 - 1, at / 23 - 1)));
            let pattern = Vec::from_iter(modules.iter().map(|&(x, y)| f64::from(!is_dark(x, y))));
            let matched = |shift: DVec2| {
                let at = |&(x, y): &(i32, i32)| {
                    card::in_marker(corner, f64::from(x) + 0.5, f64::from(y) + 0.5) + shift
                };
                let seen = Vec::from_iter(modules.iter().map(|it| weights.dot(view.color(at(it)))));
                (correlation(&pattern, &seen), shift)
            };
            let shifts = (-steps..=steps)
                .flat_map(|x| (-steps..=steps).map(move |y| dvec2(x.into(), y.into())));
            let all = shifts.map(|it| matched(it * step * MODULE));
            let (score, shift) = all.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            best[corner] = score;
            (MARKERS[corner], view.pixel(MARKERS[corner] + shift))
        });
        view.homography = homography(&centres);
    }
    best.iter().all(|score| *score > LEAST_MATCH).then_some(view)
}

/// By linear least squares, with the last element fixed at 1.
fn homography(matches: &[Match]) -> DMat3 {
    const SCALE: f64 = 1000.0;
    let mut equations = NormalEquations::<8>::new();
    for &(DVec2 { x, y }, pixel) in matches {
        let (to, u, v) = ((pixel / SCALE).extend(0.0), DVec3::X, DVec3::Y);
        equations.add(1.0, &[x * u, x * v, -x * to, y * u, y * v, -y * to, u, v], to);
    }
    let [a, b, c, d, e, f, g, h] = equations.solve(1e-12);
    DMat3::from_diagonal(dvec3(SCALE, SCALE, 1.0))
        * DMat3::from_cols_array(&[a, b, c, d, e, f, g, h, 1.0])
}

/// 0 if either is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|it| it.iter().sum::<f64>() / it.len() as f64);
    let products = a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b));
    let sums: DVec3 = products.map(|(a, b)| dvec3(a * b, a * a, b * b)).sum();
    sums.x / (sums.y * sums.z + 1e-9).sqrt()
}

/// Black outside the picture.
fn bilinear(picture: &RgbImage, pixel: DVec2) -> DVec3 {
    let at = pixel - 0.5;
    let (corner, texel) = (at.as_ivec2(), |x: i32, y: i32| {
        picture
            .get_pixel_checked(x as u32, y as u32)
            .map_or(DVec3::ZERO, |it| it.0.map(f64::from).into())
    });
    let fraction = (at - corner.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
    let row = |y| texel(corner.x, y).lerp(texel(corner.x.saturating_add(1), y), fraction.x);
    row(corner.y).lerp(row(corner.y.saturating_add(1)), fraction.y)
}

impl View<'_> {
    fn pixel(&self, at: DVec2) -> DVec2 {
        let projected = self.homography * at.extend(1.0);
        projected.truncate() / projected.z
    }

    /// From 0 to 255.
    pub fn color(&self, at: DVec2) -> DVec3 {
        bilinear(self.picture, self.pixel(at))
    }

    /// The point of the card at the centre of the nearest pixel, where no filter blurs the colour.
    pub fn snapped(&self, at: DVec2) -> DVec2 {
        let back = self.homography.inverse() * (self.pixel(at).floor() + 0.5).extend(1.0);
        back.truncate() / back.z
    }

    /// How a cell's sides look at the card's centre, with y up.
    fn cell(&self) -> [DVec2; 2] {
        DVec2::AXES.map(|side| {
            (self.pixel((SIZE + side) / 2.0) - self.pixel((SIZE - side) / 2.0)) * dvec2(1.0, -1.0)
        })
    }

    pub fn is_mirrored(&self) -> bool {
        self.cell()[0].perp_dot(self.cell()[1]) < 0.0
    }

    /// Whether a cell looks square, as it does within about 15 degrees of the axis.
    pub fn is_head_on(&self) -> bool {
        let [across, up] = self.cell();
        2.0 * across.perp_dot(up).abs() > 0.9994 * (across.length_squared() + up.length_squared())
    }

    /// In pixels, along the side that is foreshortened more.
    pub fn width(&self) -> f64 {
        SIZE.x * self.cell()[0].length().min(self.cell()[1].length())
    }
}
