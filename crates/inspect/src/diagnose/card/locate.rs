//! Finds the card in a picture. One marker that can be read is enough: the others are then found by their patterns.

use anyhow::{Context, Result};
use glam::{DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;
use rayon::prelude::*;

use super::{
    markers,
    view::{CardView, Match, bilinear, correlation},
};
use crate::{
    card::{self, MARKERS, MODULE, Version},
    parallel,
};

/// Markers show in a lit picture's luminance. In a normal view they show in red whichever axis is up, and may be inverted.
const GREYS: [DVec3; 3] = [dvec3(0.3, 0.6, 0.1), DVec3::X, DVec3::NEG_X];
/// Each scan has about this many pixels. Small modules are read better when enlarged, and large ones when reduced.
const SCANS: [f64; 3] = [1.5e6, 3.5e6, 8.3e6];
/// A marker that correlates less than this with its pattern is hidden.
const MIN_MATCH: f64 = 0.45;
/// A rough outline that correlates less than this is noise, and is not worth refining.
const MIN_ROUGH_MATCH: f64 = 0.15;
const MAX_OUTLINES: usize = 16;

pub enum Search<'a> {
    Nothing,
    /// Some markers, and not all four.
    Part,
    /// Markers of more than one card.
    Several,
    Whole(Version, CardView<'a>),
}

/// One that has been read.
struct Marker {
    version: Version,
    corner: usize,
    matches: [Match; 4],
}

pub fn find(picture: &RgbImage) -> Result<Search<'_>> {
    let area = f64::from(picture.width()) * f64::from(picture.height());
    let mut zooms = Vec::from(SCANS.map(|pixels| (pixels / area).sqrt().min(3.0)));
    zooms.extend((area > SCANS[2]).then_some(1.0));
    zooms.dedup();
    let mut found = Search::Nothing;
    for zoom in zooms {
        let zoomed = zoomed(picture, zoom);
        let read = parallel::map(&GREYS, |&weights| markers::outlines(&zoomed, weights));
        for (outlines, weights) in read.into_iter().zip(GREYS) {
            let mut markers = Vec::new();
            for outline in outlines.iter().take(MAX_OUTLINES).map(|it| it.map(|at| at / zoom)) {
                let is_new = |marker: &Marker| {
                    marker.matches[0].1.distance(outline[0]) > outline[0].distance(outline[1])
                };
                if markers.iter().all(is_new) {
                    markers.extend(marker_at(picture, weights, outline)?);
                }
            }
            let is_repeated = |marker: &Marker| {
                markers.iter().filter(|it| it.corner == marker.corner).count() > 1
            };
            if markers.iter().any(is_repeated) {
                return Ok(Search::Several);
            }
            if let Some(view) = aligned(picture, weights, &markers) {
                return Ok(Search::Whole(markers[0].version, view));
            }
            found = if markers.is_empty() { found } else { Search::Part };
        }
    }
    Ok(found)
}

fn zoomed(picture: &RgbImage, zoom: f64) -> RgbImage {
    let size = (dvec2(picture.width().into(), picture.height().into()) * zoom).as_uvec2();
    let mut zoomed = RgbImage::new(size.x, size.y);
    let rows = zoomed.par_chunks_mut(3 * size.x.max(1) as usize).enumerate();
    rows.for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(3).enumerate() {
            let color = bilinear(picture, (dvec2(x as f64, y as f64) + 0.5) / zoom);
            pixel.copy_from_slice(&color.to_array().map(|it| (it + 0.5) as u8));
        }
    });
    zoomed
}

/// Which marker this is, if it is one. All are alike enough for the first one's pattern to sharpen any outline.
fn marker_at(
    picture: &RgbImage,
    weights: DVec3,
    [a, b, c, d]: [DVec2; 4],
) -> Result<Option<Marker>> {
    let placed = |corner: usize, pixels: [DVec2; 4]| {
        let modules = [(0.0, 0.0), (22.0, 0.0), (22.0, 22.0), (0.0, 22.0)];
        [0, 1, 2, 3].map(|at| (card::in_marker(corner, modules[at].0, modules[at].1), pixels[at]))
    };
    let rough = Pattern::of(picture, weights, Version::Two, 0, &[0.5]);
    if rough.score(&placed(0, [a, b, c, d])) < MIN_ROUGH_MATCH {
        return Ok(None);
    }
    // A mirrored code has its rows for columns.
    let refined = |version: Version, corner: usize| {
        let pattern = Pattern::of(picture, weights, version, corner, &[0.25, 0.75]);
        let [plain, mirrored] =
            [[a, b, c, d], [a, d, c, b]].map(|it| pattern.refined(placed(corner, it)));
        if mirrored.0 > plain.0 { mirrored.1 } else { plain.1 }
    };
    let read = |version: Version| {
        let view = CardView::through(picture, &refined(version, 0));
        markers::text(|x, y| {
            weights.dot(view.color(card::in_marker(0, x as f64 + 0.5, y as f64 + 0.5)))
        })
    };
    let text = read(Version::Two).or_else(|| read(Version::One));
    let Some((letter, corner)) =
        text.as_ref().and_then(|it| it.strip_prefix(card::MARKER_PREFIX)?.split_once(' '))
    else {
        return Ok(None);
    };
    let version = Version::ALL.into_iter().find(|it| it.letter() == letter);
    let version = version.with_context(|| {
        format!("it shows version {letter} of the test card, which needs a newer octalab")
    })?;
    let corner = corner.parse().ok().filter(|it| *it < MARKERS.len());
    // The text reads either way round, so only its own pattern can say which.
    Ok(corner.map(|corner| Marker { version, corner, matches: refined(version, corner) }))
}

/// Each marker that is placed predicts the next one better.
fn aligned<'a>(picture: &'a RgbImage, weights: DVec3, read: &[Marker]) -> Option<CardView<'a>> {
    let Marker { version, corner: first, .. } = read.first()?;
    let (mut order, mut matches) = ([0, 1, 2, 3], Vec::new());
    let own = |corner: &usize| read.iter().find(|it| it.corner == *corner).map(|it| it.matches);
    order.sort_by_key(|it| (own(it).is_none(), MARKERS[*it].distance(MARKERS[*first]) as u32));
    for corner in order {
        let pattern = |inset: &[f64]| Pattern::of(picture, weights, *version, corner, inset);
        let start = own(&corner)
            .or_else(|| pattern(&[0.5]).sought(CardView::through(picture, &matches)))?;
        let (score, corners) = pattern(&[0.15, 0.85]).refined(start);
        matches.extend((score > MIN_MATCH).then_some(corners)?);
    }
    Some(CardView::through(picture, &matches))
}

struct Pattern<'a> {
    picture: &'a RgbImage,
    weights: DVec3,
    centre: DVec2,
    points: Vec<DVec2>,
    lightness: Vec<f64>,
}

impl<'a> Pattern<'a> {
    /// `insets` say where within a module it is sampled.
    fn of(
        picture: &'a RgbImage,
        weights: DVec3,
        version: Version,
        corner: usize,
        insets: &[f64],
    ) -> Self {
        let along = || {
            (-1..22)
                .flat_map(|module| insets.iter().map(move |it| (module, f64::from(module) + it)))
        };
        let is_dark = &card::marker(version, corner);
        let row = |(row, y)| {
            along().map(move |(column, x)| {
                (card::in_marker(corner, x, y), f64::from(!is_dark(column, row)))
            })
        };
        let (points, lightness) = along().flat_map(row).unzip();
        Self { picture, weights, centre: MARKERS[corner], points, lightness }
    }

    fn score(&self, corners: &[Match; 4]) -> f64 {
        let view = CardView::through(self.picture, corners);
        correlation(
            &self.lightness,
            &Vec::from_iter(self.points.iter().map(|&it| self.weights.dot(view.color(it)))),
        )
    }

    /// Near where `view` puts it, and at about that size.
    fn sought(&self, view: CardView) -> Option<[Match; 4]> {
        let placed = |shift: DVec2, scale: f64| {
            let corner = |offset: DVec2| {
                (self.centre + 0.4 * offset, view.pixel(self.centre + shift + 0.4 * scale * offset))
            };
            [dvec2(-1.0, 1.0), DVec2::ONE, dvec2(1.0, -1.0), -DVec2::ONE].map(corner)
        };
        let best_within = |steps: i32, scales: &[f64]| {
            let shifts = (-steps..=steps).flat_map(|x| {
                (-steps..=steps).map(move |y| 0.8 * MODULE * dvec2(x.into(), y.into()))
            });
            let all =
                shifts.flat_map(|shift| scales.iter().map(move |&scale| placed(shift, scale)));
            all.map(|it| (self.score(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let near = best_within(5, &[1.0]).filter(|it| it.0 > MIN_MATCH);
        Some(near.or_else(|| best_within(25, &[0.88, 1.0, 1.13]))?.1)
    }

    /// Moves each corner in turn, by ever smaller steps, while the match improves.
    fn refined(&self, start: [Match; 4]) -> (f64, [Match; 4]) {
        let (mut best, module) =
            ((self.score(&start), start), start[0].1.distance(start[1].1) / 21.0);
        for step in (0..12).map(|round| 0.6 * module * 0.75_f64.powi(round)) {
            for (corner, direction) in (0..4).flat_map(|index| {
                [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].map(|way| (index, way))
            }) {
                let mut moved = best.1;
                moved[corner].1 += step * direction;
                let score = self.score(&moved);
                best = if score > best.0 { (score, moved) } else { best };
            }
        }
        best
    }
}
