//! One tile of a screenshot, and how well a prediction fits it.

use glam::{DVec2, DVec3, dvec2};

use super::{
    causes::PredictedTile,
    light::{self, Light, POINTS},
    view::correlation,
};
use crate::{
    card::{self, CROSS, Tile},
    diagnose::fit::NormalEquations,
};

/// In radians.
const SLACK: f64 = 0.025;
/// A prediction is ruled out only past this many tolerances.
pub const MARGIN: f64 = 1.5;
/// Of a prediction's normals, this many must be among the plain tiles'. The sRGB curve leaves about sixty.
const MIN_POINTS: usize = 30;
/// The RMS of the dome's tilt along any one direction, in radians. It gives a plain tile its contrast.
const DOME_TILT: f64 = 0.32;

pub struct Seen {
    pub tile: &'static Tile,
    pub centre: DVec2,
    /// False if the engine lacks what the tile needs. It then counts for nothing.
    pub is_supported: bool,
    /// Whether it is dark in a way that a shadow could explain as well as normals that face away.
    pub may_be_shadowed: bool,
    pub colors: Vec<DVec3>,
    pub light: Light,
    /// In levels.
    pub tolerance: f64,
}

impl Seen {
    /// About how far off its normals are, at a misfit of so many tolerances.
    pub fn degrees_at(&self, misfit: f64) -> f64 {
        (SLACK + DOME_TILT * misfit * self.tolerance / light::spread(&self.light.plain()))
            .to_degrees()
    }

    pub fn misfit(&self, predicted: &PredictedTile) -> f64 {
        let is_drawn = || !self.shows_cross();
        let unless = |holds: bool| if holds { 0.5 } else { f64::INFINITY };
        match predicted {
            PredictedTile::Normals(normals) => self.misfit_of(normals),
            PredictedTile::NotDrawn => unless(!is_drawn()),
            PredictedTile::Inverted => {
                unless(is_drawn() && self.is_inverted() && !self.may_be_shadowed)
            }
            PredictedTile::Unlike(others) => {
                unless(is_drawn() && others.iter().all(|it| self.misfit_of(it) > MARGIN))
            }
            PredictedTile::Partly(normals) => match self.misfit_of(normals) {
                f64::INFINITY => unless(is_drawn() && self.misfit_if(|n| n) > MARGIN),
                misfit => misfit,
            },
            PredictedTile::Rescaled => self
                .misfit_as_function_of_plain()
                .max(unless(self.follows_plain() > 0.5 && self.misfit_if(|n| n) > MARGIN)),
            PredictedTile::Unpredictable => unless(is_drawn()),
        }
    }

    fn misfit_of(&self, normals: &[DVec3]) -> f64 {
        // Near a terminator, the least error of the normal is many levels. So each is allowed a little.
        let residual = |((normal, at), seen): ((&DVec3, &DVec2), &DVec3)| {
            let own = self.light.color(*normal, *at)?;
            let nudges = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y];
            let nearby = nudges.iter().filter_map(|it| self.light.color(normal + SLACK * it, *at));
            let (low, high) =
                nearby.fold((own, own), |(low, high), it| (low.min(it), high.max(it)));
            Some(seen - seen.clamp(low, high))
        };
        let residuals = Vec::from_iter(
            normals.iter().zip(POINTS.iter()).zip(&self.colors).filter_map(residual),
        );
        if residuals.len() < MIN_POINTS {
            f64::INFINITY
        } else {
            light::size(residuals.into_iter()) / self.tolerance
        }
    }

    pub fn misfit_if(&self, bend: impl Fn(DVec3) -> DVec3) -> f64 {
        self.misfit_of(&Vec::from_iter(POINTS.iter().map(|&at| bend(card::dome(at)))))
    }

    pub fn shows_cross(&self) -> bool {
        let is_inked = |at: &DVec2| {
            f64::from(at.abs().max_element() < CROSS.x && at.abs().min_element() < CROSS.y)
        };
        // A light along the axis also makes the middle bright, so each ring is taken about its own mean.
        let within_rings = |values: Vec<f64>| {
            let (ring, mut sums) = (|at: &DVec2| (10.0 * at.length()) as usize, [DVec2::ZERO; 10]);
            POINTS.iter().zip(&values).for_each(|(at, value)| sums[ring(at)] += dvec2(*value, 1.0));
            Vec::from_iter(
                POINTS
                    .iter()
                    .zip(values)
                    .map(|(at, value)| value - sums[ring(at)].x / sums[ring(at)].y),
            )
        };
        let pattern = within_rings(POINTS.iter().map(is_inked).collect());
        let channel = |channel| within_rings(self.colors.iter().map(|it| it[channel]).collect());
        (0..3).any(|it| correlation(&pattern, &channel(it)).abs() > 0.5)
    }

    fn follows_plain(&self) -> f64 {
        let [plain, own] = [&self.light.plain(), &self.colors].map(|colors| {
            let mean = colors.iter().sum::<DVec3>() / colors.len() as f64;
            Vec::from_iter(colors.iter().flat_map(|it| (it - mean).to_array()))
        });
        correlation(&plain, &own)
    }

    /// It is unlike the plain tile and does not follow it, and no normal that faces us explains that.
    pub fn is_inverted(&self) -> bool {
        let turned = |n: DVec3| (-n).with_z(n.z);
        let is_unlike =
            [self.misfit_if(|n| n), self.misfit_if(turned), self.misfit_if(|_| DVec3::Z)];
        is_unlike.iter().all(|it| *it > MARGIN) && self.follows_plain() < 0.1
    }

    /// A normal's length changes how bright it is, and not which normals are equally bright.
    fn misfit_as_function_of_plain(&self) -> f64 {
        let (plain, mut equations) = (self.light.plain(), NormalEquations::new());
        let terms = |color: &DVec3| {
            [DVec3::ONE, color / 255.0, (color / 255.0).powf(2.0), (color / 255.0).powf(3.0)]
        };
        plain
            .iter()
            .zip(&self.colors)
            .for_each(|(plain, seen)| equations.add(1.0, &terms(plain), *seen));
        let factors = equations.solve(1e-9);
        let predicted = |plain| {
            terms(plain).iter().zip(factors).map(|(term, factor)| term * factor).sum::<DVec3>()
        };
        light::size(plain.iter().zip(&self.colors).map(|(plain, seen)| seen - predicted(plain)))
            / self.tolerance
    }
}
