//! A picture whose colours are normals. The plain tiles must then be the dome itself, up to a rotation,
//! so a fault that bends every tile alike shows too.

use glam::{DMat3, DVec2, DVec3};

use super::{
    causes,
    light::{self, PlainTiles},
    view::CardView,
};
use crate::{
    card::{self, RADIUS},
    catalogue::{Encoding, Fault, Format, Reference, srgb},
    diagnose::{fit::NormalEquations, model::axis_changes},
    registry::Choice,
};

/// In levels. The nearest two transfers differ by several times this.
const TOLERANCE: f64 = 3.5;

/// In levels: how much worse a transfer must fit to be ruled out.
const MARGIN: f64 = 0.5;

pub struct NormalView {
    pub fault: Option<&'static Fault>,
    /// The other faults that give nearly the same colours.
    pub alternatives: Vec<&'static str>,
    /// From the card's axes to those of the colours.
    pub rotation: DMat3,
    /// The width of a channel whose rounding would leave the noise that was seen.
    pub bits: f64,
}

/// From a normal to a colour between 0 and 1.
type Transfer = Box<dyn Fn(DVec3) -> DVec3>;

fn transfers() -> Vec<(Option<&'static str>, Transfer)> {
    let remap = |n: DVec3| n / 2.0 + 0.5;
    let mut all: Vec<(_, Transfer)> = vec![
        (None, Box::new(remap)),
        (Some("gamma"), Box::new(move |n| remap(n).map(srgb::from_linear))),
        (Some("remapped-twice"), Box::new(move |n| remap(remap(n)))),
        (Some("clamped-write"), Box::new(|n| n.max(DVec3::ZERO))),
    ];
    // The same mistakes, made in a G-buffer before the normal is shown.
    for encoding in ["xyz", "oct"] {
        for fault in [
            "missing-remap",
            "double-remap",
            "clamped-write",
            "srgb-read",
            "gamma",
            "remapped-twice",
        ] {
            let (encoding, format) = (<&Encoding>::named(encoding), <&Format>::named("rgba16"));
            let codec = encoding
                .ok()
                .zip(format.ok())
                .map(|(it, format)| Reference::new(it, format, causes::named(fault)));
            all.extend(codec.map(|reference| {
                (
                    Some(fault),
                    Box::new(move |n| remap(reference.load(reference.store(n)))) as Transfer,
                )
            }));
        }
    }
    all
}

impl NormalView {
    /// `None` for a lit picture.
    pub fn of(view: &CardView, plain: &PlainTiles) -> Option<Self> {
        let tiles = Vec::from_iter(plain.centres().map(|centre| light::colors(view, centre)));
        let mean =
            |point: usize| tiles.iter().map(|it| it[point]).sum::<DVec3>() / tiles.len() as f64;
        let samples = Vec::from_iter(
            (0..light::POINTS.len()).step_by(7).map(|it| (card::dome(light::POINTS[it]), mean(it))),
        );
        let is_tinted =
            |(_, color): &(DVec3, DVec3)| color.max_element() - color.min_element() > 20.0;
        samples.iter().find(|it| is_tinted(it))?;
        let fits = transfers().into_iter().filter_map(|(fault, transfer)| {
            let error = |rotation: &DMat3| {
                light::size(
                    samples.iter().map(|(n, color)| 255.0 * transfer(*rotation * *n) - color),
                )
            };
            let mut starts = Vec::from_iter(axis_changes().map(|it| (error(&it), it)));
            starts.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (error, rotation) = starts
                .into_iter()
                .take(6)
                .map(|it| descend(it, error))
                .min_by(|a, b| a.0.total_cmp(&b.0))?;
            (error < TOLERANCE).then_some((error, fault, rotation))
        });
        let fits = Vec::from_iter(fits);
        let &(best_error, fault, rotation) = fits.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        // Where a decoder's fault shows no difference on these normals, the simpler account stands.
        let is_close = |other: &&(f64, _, _)| other.0 < best_error + MARGIN;
        let is_faultless = fits.iter().filter(is_close).any(|other| other.1.is_none());
        let close = fits.iter().filter(is_close).filter_map(|other| other.1);
        let mut alternatives =
            Vec::from_iter(close.filter(|it| !is_faultless && Some(*it) != fault));
        alternatives.dedup();
        Some(Self {
            fault: fault.filter(|_| !is_faultless).map(causes::named),
            alternatives,
            rotation,
            bits: bits(view),
        })
    }
}

/// Turns about each axis in turn, by ever smaller angles, while the error falls.
fn descend(mut best: (f64, DMat3), error: impl Fn(&DMat3) -> f64) -> (f64, DMat3) {
    for angle in (0..45).map(|round| 0.3 * 0.88_f64.powi(round)) {
        for axis in DVec3::AXES.into_iter().flat_map(|it| [it, -it]) {
            let turned = best.1 * DMat3::from_axis_angle(axis, angle);
            let error = error(&turned);
            best = if error < best.0 { (error, turned) } else { best };
        }
    }
    best
}

/// From what a smooth surface leaves over of each plain tile's own pixels. Rounding has a deviation of step / sqrt(12).
fn bits(view: &CardView) -> f64 {
    let mut residuals = Vec::new();
    for centre in card::plain_tiles() {
        let terms = |at: DVec2| {
            let DVec3 { x, y, z } = card::dome((at - centre) / RADIUS);
            [1.0, x, y, z, x * x, x * y, y * y, x * z, y * z].map(|it| it * DVec3::X)
        };
        let points =
            Vec::from_iter(light::POINTS.iter().map(|at| view.snapped(centre + RADIUS * at)));
        let fitted = [0, 1, 2].map(|channel| {
            let mut equations = NormalEquations::new();
            points
                .iter()
                .for_each(|&at| equations.add(1.0, &terms(at), view.color(at)[channel] * DVec3::X));
            equations.solve(1e-12)
        });
        let smooth =
            |at| {
                DVec3::from(fitted.map(|factors| {
                    terms(at).iter().zip(factors).map(|(term, it)| term.x * it).sum()
                }))
            };
        residuals.extend(points.iter().map(|&at| view.color(at) - smooth(at)));
    }
    (255.0 / (light::size(residuals.into_iter()) * 12_f64.sqrt())).log2()
}
