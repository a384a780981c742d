//! How well one hypothesis predicts some samples, and whether it survives them.

use foldhash::HashSet;

use super::{systematic, thresholds::*};
use crate::{
    catalogue::engine_faults::NEGATED,
    diagnose::{
        fit::Aligner,
        model::{
            Extent, Hypothesis, Observations, Outcome, Path, Sample, Source, Status,
            bounded::{LARGE, Test, distance},
            cell_of, count_directions, statistical,
        },
    },
    parallel,
};

pub struct Scored<'a> {
    pub hypothesis: Hypothesis,
    /// Those of the spread samples come first.
    pub outcomes: Vec<Outcome<'a>>,
    /// For the first samples. Less is better.
    pub(super) losses: Vec<f64>,
    /// With depth as the reference: the fitted one, less any part of it that is a misfit and no noise.
    pub(super) noise_scale: f64,
    /// With depth as the reference: how far the normals scatter on the roughest tenth of the frame.
    bump_size: f64,
    pub(super) survives: bool,
    pub(super) holds_where_finite: bool,
    /// Whether every sample was tried.
    pub(super) is_complete: bool,
}

/// How many outliers the observations may have for reasons of their own.
pub fn allowed_outliers(data: &Observations) -> usize {
    let fraction = match data.source {
        Source::Reference { .. } => OUTLIERS_WITH_REFERENCE,
        Source::Depth { .. } => OUTLIERS_WITH_DEPTH,
        _ => 0.0,
    };
    (fraction * data.samples.len() as f64) as usize
}

impl<'a> Scored<'a> {
    /// `samples` begin with the spread ones.
    pub(super) fn new(
        hypothesis: Hypothesis,
        data: &'a Observations,
        samples: &[&'a Sample],
    ) -> Self {
        let (it, is_complete) = (&hypothesis, samples.len() >= data.samples.len());
        let test = Test::new(it, data);
        let outcomes = parallel::map(samples, |sample| match data.is_statistical() {
            true => statistical::compare(it, data, sample),
            false => test.compare(sample),
        });
        let (losses, survives, noise_scale) = (Vec::new(), false, it.pose.noise_scale);
        let mut scored = Self {
            hypothesis,
            outcomes,
            losses,
            noise_scale,
            bump_size: 0.0,
            holds_where_finite: false,
            survives,
            is_complete,
        };
        let passes = if data.is_statistical() {
            scored.test_statistically(data)
        } else {
            scored.test_bounds(data, &test)
        };
        let affected = scored.count(Status::Affected);
        let has_seams = it.codec.is_lossy || it.codec.filter().is_some();
        let allowed = allowed_outliers(data)
            + if has_seams { (OUTLIERS_OF_FAULT * affected as f64) as usize } else { 0 };
        // To negate every normal is only to mirror the basis.
        let is_mirror = *it.codec.fault == NEGATED && 50 * affected > 49 * samples.len();
        let holds = passes
            && (it.extent == Extent::Whole || affected > 0 && !is_mirror)
            && scored.count(Status::Imprecise) as f64 <= IMPRECISE * samples.len() as f64;
        let finite =
            scored.with_status(Status::Outlier).filter(|it| it.measured.is_finite()).count();
        scored.holds_where_finite = holds && finite <= allowed;
        scored.survives = holds && scored.count(Status::Outlier) <= allowed;
        scored
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Outcome<'a>> {
        self.outcomes.iter().filter(move |it| it.status == status)
    }

    pub fn count(&self, status: Status) -> usize {
        self.with_status(status).count()
    }

    /// The fraction of the first `count` samples that it explains.
    pub fn explained(&self, count: usize) -> f64 {
        let outcomes = &self.outcomes[..count.min(self.outcomes.len())];
        outcomes.iter().filter(|it| it.is_explained()).count() as f64 / outcomes.len() as f64
    }

    /// The fraction of them that are within `most` of their predictions.
    pub fn near(&self, count: usize, most: f64) -> f64 {
        let near =
            self.outcomes[..count].iter().filter(|it| distance(it.predicted, it.measured) < most);
        near.count() as f64 / count as f64
    }

    /// Whether its fault changes that many directions. Codes of 0 do not count: a clear leaves them too.
    pub(super) fn affects(&self, data: &Observations, (fewest, separation): (usize, f64)) -> bool {
        let hypothesis = &self.hypothesis;
        let written = self
            .with_status(Status::Affected)
            .filter(|outcome| !hypothesis.is_cleared(data, outcome.sample));
        count_directions(
            written.filter_map(|outcome| hypothesis.pose.input(outcome.sample)),
            separation,
        ) >= fewest
    }

    /// Whether most decoded normals are just their inputs, which no codec in the catalogue leaves them.
    pub(super) fn is_unrounded(&self, data: &Observations) -> bool {
        let Hypothesis { layout, pose, .. } = &self.hypothesis;
        let same = self.outcomes[..data.spread].iter().filter(|outcome| {
            let input = pose.input(outcome.sample).map(|n| pose.basis.outwards(n));
            input.is_some_and(|n| n.distance(outcome.measured) < 1e-6)
        });
        !layout.holds_codes() && 2 * same.count() > data.spread
    }

    pub(super) fn mean_loss(&self) -> f64 {
        self.losses.iter().sum::<f64>() / self.losses.len() as f64
    }

    /// The maximum bias of a screen tile. One bump can fill a tile, even where most of the frame is smooth.
    pub(super) fn max_bias(&self) -> f64 {
        LOCAL_BIAS[0] + self.bump_size.max(LOCAL_BIAS[1] * self.noise_scale)
    }

    /// Sets the losses, and gives whether the tests of the whole pass.
    fn test_bounds(&mut self, data: &Observations, test: &Test) -> bool {
        let (hypothesis, spread) = (&self.hypothesis, &self.outcomes[..data.spread]);
        // One jump across a seam must not outweigh all the rest.
        self.losses =
            spread.iter().map(|it| distance(it.predicted, it.measured).min(test.near())).collect();
        let max_bias = match hypothesis.codec.encoding {
            Some(_) if hypothesis.predicts_codes() => BIAS_IN_STEPS * hypothesis.codec.step(),
            Some(_) => BIAS_IN_STEPS * hypothesis.codec.step() + test.output_tolerance,
            // An encoder may truncate. With no format to judge that by, its errors must look like rounding.
            None if data.known.format.is_some() => test.output_tolerance / 2.0,
            None => self.mean_loss() / 2.0 + hypothesis.layout.precision(),
        };
        let is_unbiased = || {
            systematic::bias(hypothesis, data, spread, test.near())
                <= max_bias + 0.15 * test.input_tolerance
        };
        // A sampler may round its blend one way.
        (hypothesis.codec.filter().is_some() || is_unbiased())
            && self.shows_its_codec(data, test)
            && self.shows_its_fault(data)
    }

    /// Decoded normals that were never rounded, or were by another codec, can be within the tolerance too.
    fn shows_its_codec(&self, data: &Observations, test: &Test) -> bool {
        let Hypothesis { layout, codec, pose, .. } = &self.hypothesis;
        if test.is_finer_than_data() {
            // Only its fault is left to show it, which must be more than a change of axes.
            let gap = |a: &Outcome, b: &Outcome| {
                Some(pose.input(a.sample)?.distance(pose.input(b.sample)?))
            };
            let bends = |pair: &[Outcome]| {
                gap(&pair[0], &pair[1]).is_some_and(|gap| {
                    (gap - pair[0].measured.distance(pair[1].measured)).abs() > LARGE
                })
            };
            return self.affects(data, FAULT_DIRECTIONS[1]) && self.outcomes.windows(2).any(bends);
        }
        let is_slight = !layout.holds_codes()
            && codec.encoding.is_some()
            && (!codec.is_large || *codec.fault == NEGATED)
            && codec.filter().is_none();
        let exact = self
            .losses
            .iter()
            .filter(|loss| **loss <= EXACT_IN_STEPS * codec.step() + layout.precision());
        let unrounded = |outcome: &Outcome| {
            pose.input(outcome.sample).map_or(0.0, |n| {
                let sign =
                    if outcome.status == Status::Affected && codec.is_large { -1.0 } else { 1.0 };
                distance(sign * pose.basis.outwards(n), outcome.measured).min(test.near())
            })
        };
        let shows_rounding = || {
            let without: f64 = self.outcomes[..data.spread].iter().map(unrounded).sum();
            2 * exact.count() > self.losses.len() && self.losses.iter().sum::<f64>() < without
        };
        test.is_on_grid() != Some(false)
            && (!is_slight || test.hides_rounding() || shows_rounding())
    }

    fn shows_its_fault(&self, data: &Observations) -> bool {
        let hypothesis = &self.hypothesis;
        // What the decoder undoes is part of the encoding.
        let comes_back = |outcome: &Outcome| {
            let ends = outcome.sample.input.normal(None).zip(outcome.sample.output);
            ends.is_some_and(|(input, output)| input.distance(output) < LARGE)
        };
        let returned = self.with_status(Status::Affected).filter(|it| comes_back(it)).count();
        let is_undone = hypothesis.skips_decoder() && 2 * returned > self.count(Status::Affected);
        // A decoder's fault on part of a frame has a region to itself.
        let is_local = hypothesis.extent == Extent::Part
            && hypothesis.codec.is_large
            && hypothesis.codec.fault.is_of_decoder();
        let tile = |outcome: &Outcome| data.texture.tile(outcome.sample.pixel);
        let tiles: HashSet<_> =
            self.with_status(Status::Affected).filter(|_| is_local).map(tile).collect();
        let spared = self
            .outcomes
            .iter()
            .filter(|it| is_local && it.path == Path::Correct && tiles.contains(&tile(it)));
        !is_undone && 2 * spared.count() <= self.count(Status::Affected)
    }

    /// Sets the losses and the noise scale, and gives whether the tests of the whole pass.
    fn test_statistically(&mut self, data: &Observations) -> bool {
        let hypothesis = &self.hypothesis;
        let fit =
            Aligner::coarse(hypothesis, data, 600).map(|aligner| aligner.evaluate(hypothesis.pose));
        self.losses =
            fit.map_or(vec![0.0], |fit| fit.log_likelihood_ratios.iter().map(|it| -it).collect());
        // Only the whole frame has full tiles, and a fair fraction of edges.
        let scatter = self.is_complete.then(|| systematic::scatter(data, &self.outcomes)).flatten();
        if let Some([median, high]) = scatter {
            self.noise_scale = self.noise_scale.min(NOISE_OVER_SCATTER * median);
            self.bump_size = high.min(MAX_BUMP_SIZE);
        }
        let most = LOCAL_BIAS[0] + LOCAL_BIAS[1] * self.noise_scale;
        let cell = |outcome: &Outcome| hypothesis.pose.input(outcome.sample).map(cell_of);
        let cells = systematic::biased_groups(&self.outcomes, (MIN_IN_CELL, most), cell);
        let tile = |outcome: &Outcome| {
            outcome.is_explained().then(|| data.texture.tile(outcome.sample.pixel))
        };
        let tiles = systematic::biased_groups(&self.outcomes, (MIN_IN_TILE, self.max_bias()), tile);
        for outcome in
            self.outcomes.iter_mut().filter(|it| tile(it).is_some_and(|it| tiles.contains_key(&it)))
        {
            outcome.status = Status::Outlier;
        }

        let cleared = self
            .with_status(Status::Outlier)
            .filter(|outcome| hypothesis.is_cleared(data, outcome.sample));
        let spread = &self.outcomes[..data.spread];
        let is_unbiased = |path: Path| {
            let own: Vec<_> = spread.iter().copied().filter(|it| it.path == path).collect();
            let bias =
                systematic::bias(hypothesis, data, &own, 0.03 + 3.0 * hypothesis.pose.noise_scale);
            bias <= BIAS_WITH_DEPTH[0] + BIAS_WITH_DEPTH[1] * self.noise_scale
        };
        // A lossy fault magnifies the noise of some directions, and a clamp writes zeros itself.
        let covers_all = cells.values().sum::<usize>() <= MAX_IN_BIASED_CELLS
            && cleared.count() as f64 <= CLEARED * data.samples.len() as f64;
        -self.mean_loss() >= MIN_RATIO
            && (!self.is_complete || systematic::has_clean_edges(hypothesis, data, &self.outcomes))
            && (hypothesis.codec.is_lossy || covers_all)
            && [Path::Correct, Path::Faulty].into_iter().all(is_unbiased)
            && statistical::has_its_zeros(hypothesis, data, spread)
    }
}
