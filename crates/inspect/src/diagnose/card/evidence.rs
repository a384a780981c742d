//! Every set of up to three causes, tried on every tile.

use glam::{DVec2, DVec3, dvec2};

use super::{
    causes::{self, Cause, Mistake, PredictedTile, Scope},
    light::{self, Light, POINTS, PlainTiles},
    normal_view::NormalView,
    view::{View, correlation},
};
use crate::{
    card::{self, CROSS, CodePath, SWATCH, Tile},
    catalogue::Fault,
    diagnose::{
        fit::NormalEquations,
        verdict::{CardDoubt, Claims, Doubt, Evidence, Mismatch, Objection, TestedStage},
    },
};

const MAX_CAUSES: usize = 3;
/// A prediction fits a tile within this many levels, plus these fractions of the plain tiles' own error and of their contrast.
const TOLERANCE: [f64; 3] = [0.8, 1.5, 0.05];
/// In radians.
const SLACK: f64 = 0.025;
/// A prediction is ruled out only past this many tolerances.
const MARGIN: f64 = 1.5;
/// Under this many pixels the discs are too few pixels wide.
const MIN_WIDTH: f64 = 350.0;
/// Of a prediction's normals, this many must be among the plain tiles'. The sRGB curve leaves about sixty.
const MIN_POINTS: usize = 30;
/// Three points tell any two predictions apart.
const PROBES: [DVec2; 3] = [dvec2(0.5, 0.2), dvec2(-0.4, 0.6), dvec2(-0.2, -0.7)];

pub struct CardEvidence<'a> {
    pub view: View<'a>,
    pub tiles: Vec<Seen>,
    pub normal_view: Option<NormalView>,
    /// The fewest causes first, and among those the closest.
    pub ranked: Vec<CauseSet>,
}

pub struct Seen {
    pub tile: &'static Tile,
    pub centre: DVec2,
    /// False if the engine lacks what the tile needs. It then counts for nothing.
    pub is_supported: bool,
    colors: Vec<DVec3>,
    light: Light,
    tolerance: f64,
}

pub struct CauseSet {
    pub causes: Vec<Cause>,
    /// For each tile, in tolerances.
    pub misfits: Vec<f64>,
}

impl CauseSet {
    pub fn survives(&self) -> bool {
        self.misfits.iter().all(|it| *it <= 1.0)
    }

    fn is_ruled_out(&self) -> bool {
        self.misfits.iter().any(|it| *it > MARGIN)
    }

    fn has(&self, fault: &Fault) -> bool {
        self.causes.iter().any(|it| it.fault == fault)
    }
}

fn greys(colors: &[DVec3]) -> Vec<f64> {
    colors.iter().map(|it| it.element_sum() / 3.0).collect()
}

impl Seen {
    pub fn misfit(&self, predicted: &PredictedTile) -> f64 {
        let is_drawn = || !self.shows_cross();
        let unless = |holds: bool| if holds { 0.5 } else { f64::INFINITY };
        match predicted {
            PredictedTile::Normals(normals) => self.misfit_of(normals),
            PredictedTile::NotDrawn => unless(!is_drawn()),
            PredictedTile::Inverted => unless(is_drawn() && self.is_inverted()),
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

impl<'a> CardEvidence<'a> {
    pub fn of(view: View<'a>) -> Self {
        let plain = PlainTiles::of(&view);
        let error = |centre| {
            let (predicted, seen) = (plain.light_at(centre).plain(), light::colors(&view, centre));
            (centre, light::size(predicted.iter().zip(seen).map(|(a, b)| a - b)))
        };
        let errors = Vec::from_iter(card::plain_tiles().map(error));
        let see = |(tile, centre): (_, DVec2)| {
            let (light, colors) = (plain.light_at(centre), light::colors(&view, centre));
            let beside = errors.iter().filter(|it| it.0.distance(centre) < 1.1).map(|it| it.1);
            let contrast = light::spread(&light.plain());
            let tolerance = TOLERANCE[0]
                + TOLERANCE[1] * beside.fold(f64::MAX, f64::min)
                + TOLERANCE[2] * contrast;
            let mut seen = Seen { tile, centre, is_supported: true, colors, light, tolerance };
            seen.is_supported =
                !(matches!(tile.code_path, CodePath::Skin | CodePath::Morph | CodePath::BackFace)
                    && seen.shows_cross());
            seen
        };
        let normal_view = NormalView::of(&view);
        let mut reading =
            Self { view, tiles: card::tiles().map(see).collect(), normal_view, ranked: Vec::new() };
        reading.rank();
        let lacks_maps = reading
            .best()
            .causes
            .iter()
            .any(|it| (it.mistake, it.scope) == (Mistake::MapIgnored, Scope::Everywhere));
        if lacks_maps && reading.normal_view.is_none() && !reading.shows_textures() {
            reading.tiles.iter_mut().for_each(|it| {
                it.is_supported &= !matches!(it.tile.code_path, CodePath::Map { .. })
            });
            reading.rank();
        }
        reading
    }

    fn shows_textures(&self) -> bool {
        let [light, dark] = [0.06, 0.94]
            .map(|along| self.view.color(SWATCH[0] + (SWATCH[1] - SWATCH[0]) * dvec2(along, 0.5)));
        dark.element_sum() < 0.8 * light.element_sum()
    }

    fn rank(&mut self) {
        let (all, mut sets) = (causes::all(), vec![Vec::<usize>::new()]);
        let mut known: Vec<Vec<(PredictedTile, f64)>> = vec![Vec::new(); self.tiles.len()];
        self.ranked.clear();
        while let Some(set) = sets.pop() {
            let causes = Vec::from_iter(set.iter().map(|&it| all[it]));
            let misfit = |(seen, known): (&Seen, &mut Vec<(PredictedTile, f64)>)| {
                let key = causes::predict(seen.tile, &causes, &PROBES);
                known.iter().find(|it| it.0 == key).map(|it| it.1).unwrap_or_else(|| {
                    let misfit = if seen.is_supported {
                        seen.misfit(&causes::predict(seen.tile, &causes, &POINTS))
                    } else {
                        0.0
                    };
                    known.push((key, misfit));
                    misfit
                })
            };
            let scored = CauseSet {
                misfits: self.tiles.iter().zip(&mut known).map(misfit).collect(),
                causes,
            };
            let later = (set.last().map_or(0, |last| last + 1)..all.len())
                .filter(|_| set.len() < MAX_CAUSES);
            sets.extend(
                later.filter(|&it| !scored.has(all[it].fault)).map(|it| [&set[..], &[it]].concat()),
            );
            self.ranked.push(scored);
        }
        self.ranked.sort_by_cached_key(|set| {
            let misfit: f64 = set.misfits.iter().map(|it| it.min(10.0).powi(2)).sum();
            let narrowed = set.causes.iter().filter(|it| it.scope != Scope::Everywhere).count();
            (
                set.misfits.iter().filter(|it| **it > 1.0).count(),
                set.causes.len(),
                narrowed,
                (1e3 * misfit) as u64,
            )
        });
    }

    pub fn best(&self) -> &CauseSet {
        &self.ranked[0]
    }

    /// The faults that could be there too, unseen.
    pub fn unseen(&self) -> Vec<&'static Fault> {
        let (best, mut faults) = (self.best(), Vec::new());
        let is_hidden =
            |it: &&CauseSet| !it.is_ruled_out() && it.causes.len() == best.causes.len() + 1;
        for other in self
            .ranked
            .iter()
            .filter(is_hidden)
            .filter(|it| best.causes.iter().all(|own| it.has(own.fault)))
        {
            let new =
                other.causes.iter().find(|it| !best.has(it.fault) && !faults.contains(&it.fault));
            faults.extend(new.map(|it| it.fault));
        }
        faults
    }

    /// Why this picture cannot tell some predictions apart.
    fn weakness(&self) -> Doubt {
        let all = Vec::from_iter(self.tiles.iter().flat_map(|it| greys(&it.light.plain())));
        let fraction = |is: fn(f64) -> bool| {
            all.iter().filter(|it| is(**it)).count() as f64 / all.len() as f64
        };
        Doubt::Card(match () {
            _ if fraction(|it| it > 240.0) > 0.4 => CardDoubt::BurntOut,
            _ if fraction(|it| it < 20.0) > 0.6 => CardDoubt::TooDark,
            _ => CardDoubt::Light,
        })
    }
}

/// `None` is a card of which only a part was found.
impl Evidence for Option<CardEvidence<'_>> {
    fn doubt_about_power(&self) -> Option<Doubt> {
        let Some(it) = self else { return Some(Doubt::Card(CardDoubt::Partial)) };
        let shows_relief = it.tiles.iter().filter(|seen| {
            let flat = seen.light.color(DVec3::Z, DVec2::ZERO).unwrap_or_default();
            light::size(seen.light.plain().into_iter().map(|it| it - flat))
                > MARGIN * seen.tolerance
        });
        match () {
            _ if it.view.width() < MIN_WIDTH => Some(Doubt::Card(CardDoubt::TooSmall)),
            _ => (2 * shows_relief.count() < it.tiles.len()).then(|| it.weakness()),
        }
    }

    fn mismatch(&self) -> Option<Mismatch> {
        self.as_ref().is_none_or(|it| !it.best().survives()).then_some(Mismatch::NoSurvivor)
    }

    fn claims(&self) -> Result<Claims, Doubt> {
        let reading = self.as_ref().ok_or(Doubt::Card(CardDoubt::Partial))?;
        let best = reading.best();
        // Every set that is nearly as simple, and is not ruled out, must have the same faults among its own.
        let is_alternative = |other: &CauseSet| {
            other.causes.len() <= best.causes.len() + 1
                && !other.is_ruled_out()
                && best.causes.iter().any(|own| !other.has(own.fault))
        };
        if reading.ranked.iter().any(is_alternative) {
            return Err(reading.weakness());
        }
        if reading.normal_view.as_ref().is_some_and(|view| !view.alternatives.is_empty()) {
            return Err(Doubt::Card(CardDoubt::AmbiguousColors));
        }
        let of_picture = [
            reading.normal_view.as_ref().and_then(|it| it.fault),
            reading.view.is_mirrored().then(|| causes::named("mirrored-picture")),
        ];
        let faults =
            best.causes.iter().map(|it| it.fault).chain(of_picture.into_iter().flatten()).collect();
        Ok(Claims { faults, tested: vec![TestedStage::Card], blind_below: None })
    }

    /// The light must have been able to show every fault on the tiles that the engine supports.
    fn objection(&self) -> Option<Objection> {
        let reading = self.as_ref()?;
        let could_show = |causes: &[Cause]| {
            reading.tiles.iter().any(|seen| {
                seen.is_supported
                    && causes::predict(seen.tile, causes, &PROBES)
                        != causes::predict(seen.tile, &[], &PROBES)
            })
        };
        let is_missed = |other: &&CauseSet| {
            matches!(other.causes[..], [one] if one.scope == Scope::Everywhere)
                && !other.is_ruled_out()
        };
        reading
            .ranked
            .iter()
            .filter(is_missed)
            .any(|it| could_show(&it.causes))
            .then(|| Objection::Doubt(reading.weakness()))
    }
}
