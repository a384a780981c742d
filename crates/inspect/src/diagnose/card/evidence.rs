//! Every set of up to three causes, tried on every tile.

use glam::{DVec2, DVec3, dvec2};

use super::{
    causes::{self, CardCause, Mistake, PredictedTile, Scope},
    light::{self, POINTS, PlainTiles},
    normal_view::NormalView,
    tile::{MARGIN, Seen},
    view::{CardView, correlation},
};
use crate::{
    card::{self, CodePath, SWATCH, Uvs, Version, WITNESS},
    catalogue::Fault,
    diagnose::verdict::{CardDoubt, Claims, Doubt, Evidence, Mismatch, Objection, TestedStage},
};

const MAX_CAUSES: usize = 3;
/// A prediction fits a tile within this many levels, plus these fractions of the plain tiles' own error and of their contrast.
const TOLERANCE: [f64; 3] = [0.8, 1.5, 0.05];
/// Under this many pixels the discs are too few pixels wide.
const MIN_WIDTH: f64 = 350.0;
/// The fit of the light has six unknowns.
const MIN_PLAIN_TILES: usize = 11;
/// In levels. A plain tile with less contrast looks flat.
const MIN_CONTRAST: f64 = 6.0;
/// Three points tell any two predictions apart.
const PROBES: [DVec2; 3] = [dvec2(0.5, 0.2), dvec2(-0.4, 0.6), dvec2(-0.2, -0.7)];

pub struct CardEvidence<'a> {
    pub version: Version,
    pub view: CardView<'a>,
    pub tiles: Vec<Seen>,
    pub normal_view: Option<NormalView>,
    is_mirrored: bool,
    /// Those whose causes their own tiles prove come first. Then the fewest unexplained tiles, the fewest causes, and the closest.
    pub ranked: Vec<CauseSet>,
}

pub struct CauseSet {
    pub causes: Vec<CardCause>,
    /// For each tile, in tolerances.
    pub misfits: Vec<f64>,
    /// The largest misfit of any tile that one of the causes changes.
    own_misfit: f64,
}

impl CauseSet {
    fn unexplained(&self) -> usize {
        self.misfits.iter().filter(|it| **it > 1.0).count()
    }

    /// A tile that the best set cannot explain either is no evidence against this one.
    fn is_ruled_out(&self, best: &Self) -> bool {
        self.own_misfit > MARGIN
            || self.misfits.iter().zip(&best.misfits).any(|(own, its)| *own > MARGIN && *its <= 1.0)
    }

    fn has(&self, fault: &Fault) -> bool {
        self.causes.iter().any(|it| it.fault == fault)
    }
}

impl<'a> CardEvidence<'a> {
    pub fn of(version: Version, view: CardView<'a>, is_mirrored: bool) -> Result<Self, CardDoubt> {
        let plain = PlainTiles::of(&view);
        let error = |centre| {
            let (predicted, seen) = (plain.light_at(centre).plain(), light::colors(&view, centre));
            (centre, light::size(predicted.iter().zip(seen).map(|(a, b)| a - b)))
        };
        let (errors, normal_view) =
            (Vec::from_iter(plain.centres().map(error)), NormalView::of(&view, &plain));
        let see = |(tile, centre): (&'static card::Tile, DVec2)| {
            let (light, colors) = (plain.light_at(centre), light::colors(&view, centre));
            let within = |reach| {
                errors
                    .iter()
                    .filter(|it| it.0.distance(centre) < reach)
                    .map(|it| it.1)
                    .reduce(f64::min)
            };
            let error = within(1.1).or(within(f64::MAX)).unwrap_or(0.0);
            let tolerance =
                TOLERANCE[0] + TOLERANCE[1] * error + TOLERANCE[2] * light::spread(&light.plain());
            let lit = light.color(DVec3::Z, DVec2::ZERO).unwrap_or_default();
            let is_witness_lit = version != Version::One
                && view.color(centre + WITNESS[0].midpoint(WITNESS[1])).distance(lit)
                    < 0.3 * lit.length();
            let may_be_shadowed =
                tile.code_path == CodePath::BackFace && normal_view.is_none() && !is_witness_lit;
            let mut seen = Seen {
                tile,
                centre,
                is_supported: true,
                may_be_shadowed,
                colors,
                light,
                tolerance,
            };
            seen.is_supported =
                !(matches!(tile.code_path, CodePath::Skin | CodePath::Morph | CodePath::BackFace)
                    && seen.shows_cross());
            seen
        };
        let tiles = Vec::from_iter(version.tiles().map(see));
        if errors.len() < MIN_PLAIN_TILES {
            let undrawn = tiles.iter().filter(|it| it.shows_cross()).count();
            return Err(match 4 * undrawn > 3 * tiles.len() {
                true => CardDoubt::NoNodeTransforms,
                false => CardDoubt::PlainTilesMissing,
            });
        }
        let mut reading =
            Self { version, view, tiles, normal_view, is_mirrored, ranked: Vec::new() };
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
        Ok(reading)
    }

    fn shows_textures(&self) -> bool {
        let [light, dark] = [0.06, 0.94]
            .map(|along| self.view.color(SWATCH[0] + (SWATCH[1] - SWATCH[0]) * dvec2(along, 0.5)));
        dark.element_sum() < 0.8 * light.element_sum()
    }

    /// The tiles that must fit before a cause is named. The seam is so often damaged that it proves only its own causes, and
    /// its damage counts as the seam's only if the same map is right without a seam.
    fn own_tiles(&self, cause: CardCause) -> Vec<usize> {
        let is_changed = |seen: &Seen| {
            causes::predict(seen.tile, &[cause], &PROBES)
                != causes::predict(seen.tile, &[], &PROBES)
        };
        let is_seam =
            |seen: &Seen| matches!(seen.tile.code_path, CodePath::Map { uvs: Uvs::Seam, .. });
        let is_only_seam = self.tiles.iter().all(|it| is_seam(it) || !is_changed(it));
        let is_own = |seen: &Seen| match is_only_seam {
            true => {
                is_seam(seen)
                    || seen.tile.code_path
                        == CodePath::Map { uvs: Uvs::Upright, has_tangents: false }
            }
            // The model matrix does rotate a normal rightly.
            false if cause.mistake == Mistake::ModelMatrix && seen.tile.name == "turned" => true,
            false => is_changed(seen) && !is_seam(seen),
        };
        (0..self.tiles.len()).filter(|it| is_own(&self.tiles[*it])).collect()
    }

    fn rank(&mut self) {
        let (all, mut sets) = (causes::all(self.version), vec![Vec::<usize>::new()]);
        let own_tiles = Vec::from_iter(all.iter().map(|cause| self.own_tiles(*cause)));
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
            let misfits = Vec::from_iter(self.tiles.iter().zip(&mut known).map(misfit));
            let own_misfit = set
                .iter()
                .flat_map(|it| &own_tiles[*it])
                .map(|it| misfits[*it])
                .fold(0.0, f64::max);
            let scored = CauseSet { causes, misfits, own_misfit };
            let later = (set.last().map_or(0, |last| last + 1)..all.len())
                .filter(|_| set.len() < MAX_CAUSES)
                .filter(|it| set.iter().all(|own| all[*own].combines() && all[*it].combines()));
            sets.extend(
                later.filter(|&it| !scored.has(all[it].fault)).map(|it| [&set[..], &[it]].concat()),
            );
            self.ranked.push(scored);
        }
        self.ranked.sort_by_cached_key(|set| {
            let misfit: f64 = set.misfits.iter().map(|it| it.min(10.0).powi(2)).sum();
            let narrowed = set.causes.iter().filter(|it| it.scope != Scope::Everywhere).count();
            (
                set.own_misfit > 1.0,
                set.unexplained(),
                set.causes.len(),
                narrowed,
                (1e3 * misfit) as u64,
            )
        });
    }

    pub fn best(&self) -> &CauseSet {
        &self.ranked[0]
    }

    /// The sets that are nearly as simple as the best, are not ruled out, and lack one of its faults.
    pub fn alternatives(&self) -> impl Iterator<Item = &CauseSet> {
        let best = self.best();
        self.ranked.iter().filter(|other| {
            // A weak enough map hides any other fault of the map, so that is no near account.
            let is_weakened =
                other.causes.iter().any(|it| matches!(it.mistake, Mistake::Strength(_)));
            other.causes.len() <= best.causes.len() + usize::from(!is_weakened)
                && !other.is_ruled_out(best)
                && best.causes.iter().any(|own| !other.has(own.fault))
        })
    }

    /// The causes of the best set that every alternative has too.
    pub fn proven(&self) -> impl Iterator<Item = &CardCause> {
        self.best()
            .causes
            .iter()
            .filter(|own| self.alternatives().all(|other| other.has(own.fault)))
    }

    /// The sets that have all of the best one's faults, each with the one cause that it adds.
    fn with_one_more(&self) -> impl Iterator<Item = (&CauseSet, &CardCause)> {
        let best = self.best();
        let extended = self.ranked.iter().filter(|other| {
            other.causes.len() == best.causes.len() + 1
                && best.causes.iter().all(|own| other.has(own.fault))
        });
        extended
            .filter_map(|other| Some((other, other.causes.iter().find(|it| !best.has(it.fault))?)))
    }

    /// The faults that could be there too, unseen.
    pub fn unseen(&self) -> Vec<&'static Fault> {
        // A fault that shows on one kind of mesh has been tested.
        let is_shown = |fault: &Fault| {
            self.with_one_more()
                .any(|(other, new)| new.fault == fault && other.is_ruled_out(self.best()))
        };
        let mut faults = Vec::new();
        for (_, new) in self.with_one_more() {
            if !faults.contains(&new.fault) && !is_shown(new.fault) {
                faults.push(new.fault);
            }
        }
        faults
    }

    /// Why this picture cannot tell some predictions apart.
    fn weakness(&self) -> Doubt {
        let greys =
            |colors: &[DVec3]| Vec::from_iter(colors.iter().map(|it| it.element_sum() / 3.0));
        let all = Vec::from_iter(self.tiles.iter().flat_map(|it| greys(&it.light.plain())));
        let fraction = |is: fn(f64) -> bool| {
            all.iter().filter(|it| is(**it)).count() as f64 / all.len() as f64
        };
        let most = |is: &dyn Fn(&Seen) -> bool| {
            2 * self.tiles.iter().filter(|it| is(it)).count() > self.tiles.len()
        };
        let contrast = |seen: &Seen| light::spread(&seen.light.plain());
        let varies_along = |seen: &Seen, axis: usize| {
            correlation(
                &greys(&seen.light.plain()),
                &Vec::from_iter(POINTS.iter().map(|it| it[axis])),
            )
            .abs()
                > 0.3
        };
        let shows_map = |seen: &Seen| {
            matches!(seen.tile.code_path, CodePath::Map { .. })
                && light::spread(&seen.colors) > 2.0 * MIN_CONTRAST
        };
        Doubt::Card(match () {
            _ if fraction(|it| it > 240.0) > 0.4 => CardDoubt::BurntOut,
            _ if fraction(|it| it < 20.0) > 0.6 => CardDoubt::TooDark,
            _ if most(&|it| contrast(it) < MIN_CONTRAST / 3.0)
                && self.tiles.iter().any(shows_map) =>
            {
                CardDoubt::FlatShading
            }
            _ if self.normal_view.is_none()
                && !most(&|it| {
                    contrast(it) > MIN_CONTRAST && varies_along(it, 0) && varies_along(it, 1)
                }) =>
            {
                CardDoubt::Light
            }
            _ if most(&|it| it.tolerance > 0.3 * contrast(it)) => CardDoubt::Noise,
            _ if self.alternatives().next().is_some() => CardDoubt::SeveralCauses,
            _ => CardDoubt::Light,
        })
    }

    /// What is named, apart from what is only a note.
    fn faults(&self) -> Vec<&'static Fault> {
        let of_picture = [
            self.normal_view.as_ref().and_then(|it| it.fault),
            self.view.is_mirrored().then(|| causes::named("mirrored-picture")),
        ];
        let of_tiles = self.proven().filter(|it| !it.is_note()).map(|it| it.fault);
        of_tiles.chain(of_picture.into_iter().flatten()).collect()
    }
}

/// An error is a card that could not be read.
impl Evidence for Result<CardEvidence<'_>, CardDoubt> {
    fn doubt_about_power(&self) -> Option<Doubt> {
        let it = match self {
            Ok(reading) => reading,
            Err(doubt) => return Some(Doubt::Card(*doubt)),
        };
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

    /// A fault that its own tiles prove is named even if other tiles have no explanation.
    fn mismatch(&self) -> Option<Mismatch> {
        self.as_ref()
            .is_ok_and(|it| it.best().unexplained() > 0 && it.faults().is_empty())
            .then_some(Mismatch::NoSurvivor)
    }

    fn claims(&self) -> Result<Claims, Doubt> {
        let reading = self.as_ref().map_err(|doubt| Doubt::Card(*doubt))?;
        let faults = reading.faults();
        if faults.is_empty() && reading.alternatives().next().is_some() {
            return Err(reading.weakness());
        }
        if reading.normal_view.as_ref().is_some_and(|view| !view.alternatives.is_empty()) {
            return Err(Doubt::Card(CardDoubt::AmbiguousColors));
        }
        Ok(Claims { faults, tested: vec![TestedStage::Card], blind_below: None })
    }

    /// The light must have been able to show every fault on the tiles that the engine supports.
    fn objection(&self) -> Option<Objection> {
        let reading = self.as_ref().ok()?;
        if reading
            .normal_view
            .as_ref()
            .is_some_and(|it| (it.rotation.determinant() < 0.0) != reading.is_mirrored)
        {
            return Some(Objection::Doubt(Doubt::Card(CardDoubt::Handedness)));
        }
        let (best, predict) = (reading.best(), |seen: &Seen, causes: &[CardCause]| {
            causes::predict(seen.tile, causes, &PROBES)
        });
        let is_missed = |(other, new): (&CauseSet, &CardCause)| {
            new.scope == Scope::Everywhere
                && !new.is_subtle()
                && !other.is_ruled_out(best)
                && reading.tiles.iter().any(|seen| {
                    seen.is_supported && predict(seen, &other.causes) != predict(seen, &best.causes)
                })
        };
        reading.with_one_more().any(is_missed).then(|| Objection::Doubt(reading.weakness()))
    }
}
