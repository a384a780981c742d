//! Finds the rotation, the camera and the noise scale under which a hypothesis is likeliest.
//!
//! Each sample is on the correct path, on the faulty one, or an outlier. RANSAC (Fischler and Bolles
//! 1981) gives a start, and expectation-maximisation with Gauss-Newton steps improves it.

use std::{array::from_fn, f64::consts::PI};

use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3, DVec4};

use super::NormalEquations;
use crate::diagnose::model::{
    Basis, Camera, Extent, Hypothesis, Observations, Origin, Path, Pose, Sample, bounded,
    rotation_between, statistical,
};

/// Rounding and the depth's own differences are about this rough. Past the upper size nothing is noise.
const NOISE_SCALES: [f64; 2] = [0.01, 0.35];
/// A step that is wide enough to see a quantised codec's slope, and not its stairs.
pub const PROBE: f64 = 0.02;
/// A steeper slope is a jump across a seam.
pub const STEEPEST: f64 = 8.0;
/// Three channels whose length is the predicted one are this much less likely to be chance.
const VALID_LENGTH: f64 = 3.0;
const PATHS: [Path; 2] = [Path::Correct, Path::Faulty];

#[derive(Clone)]
pub struct Fit {
    pub hypothesis: Hypothesis,
    /// For each sample, the logarithm of how much likelier the hypothesis makes it than chance does.
    /// So a layout that hardly varies gains nothing, however closely a camera can follow it.
    pub log_likelihood_ratios: Vec<f64>,
}

impl Fit {
    pub fn mean_ratio(&self) -> f64 {
        self.log_likelihood_ratios.iter().sum::<f64>() / self.log_likelihood_ratios.len() as f64
    }
}

struct Observed<'a> {
    index: usize,
    sample: &'a Sample,
    /// By path: the direction that the sample holds, and the inverse of all samples' density there.
    measured: [(DVec3, f64); 2],
}

/// The first samples of the observations, as one hypothesis reads them.
pub struct Aligner<'a> {
    hypothesis: &'a Hypothesis,
    data: &'a Observations,
    /// The codec's own precision, if predictions go through its rounding.
    precision: Option<f64>,
    count: usize,
    observed: Vec<Observed<'a>>,
}

impl<'a> Aligner<'a> {
    /// By angles alone. `None` if the layout holds nothing that varies.
    pub fn coarse(
        hypothesis: &'a Hypothesis,
        data: &'a Observations,
        count: usize,
    ) -> Option<Self> {
        // A clamp piles codes up at zero, which no density describes. The score counts those samples.
        let is_usable = |(_, sample): &(usize, &Sample)| {
            let codes = hypothesis.codes(data, sample.pixel);
            codes != DVec4::ZERO && codes.is_finite()
        };
        let samples: Vec<_> = data.first(count).iter().enumerate().filter(is_usable).collect();
        let codes = |at: usize| hypothesis.codes(data, samples[at].1.pixel);
        (1..samples.len()).find(|&at| codes(at) != codes(0))?;
        let measure = |path| {
            let each = samples
                .iter()
                .map(|(_, sample)| statistical::measure(hypothesis, data, sample, path));
            with_rarities(each.collect())
        };
        let correct = measure(Path::Correct);
        let faulty =
            if hypothesis.codec.is_faulty() { measure(Path::Faulty) } else { correct.clone() };
        let observe = |(at, &(index, sample)): (usize, &(usize, &'a Sample))| Observed {
            index,
            sample,
            measured: [correct[at], faulty[at]],
        };
        let observed = samples.iter().enumerate().map(observe).collect();
        Some(Self { hypothesis, data, precision: None, count: data.first(count).len(), observed })
    }

    /// To a fraction of a code, from a pose that is nearly right.
    pub fn fine(hypothesis: &'a Hypothesis, data: &'a Observations, count: usize) -> Self {
        let observe = |(index, sample)| Observed {
            index,
            sample,
            measured: PATHS.map(|path| (hypothesis.measured(data, sample, path), 4.0 * PI)),
        };
        let observed: Vec<_> = data.first(count).iter().enumerate().map(observe).collect();
        let plain = hypothesis.under(Basis::PLAIN);
        let precision =
            Some(hypothesis.codec.step() + bounded::Test::new(&plain, data).input_tolerance);
        Self { hypothesis, data, precision, count: observed.len(), observed }
    }

    /// The most promising poses with this camera. Any two samples that are right give the rotation.
    pub fn starts(&self, camera: Option<Camera>, count: usize) -> Vec<Pose> {
        let mut random = Rng::with_seed(5);
        let own = self.hypothesis.pose.basis;
        let pose =
            |rotation| Pose::new(Basis { rotation, origin: Origin::Fitted(1), ..own }, camera);
        let mut rotations = vec![DMat3::IDENTITY];
        for round in 0..16 * count {
            let pair = [(); 2].map(|()| &self.observed[random.usize(..self.observed.len())]);
            let from = pair.map(|it| it.sample.input.normal(camera.as_ref()).unwrap_or_default());
            let to = pair.map(|it| it.measured[round % 2].0.normalize_or_zero());
            rotations
                .extend([false, true].into_iter().flat_map(|it| rotation_between(from, to, it)));
        }
        let mut starts = self.likeliest(rotations.into_iter().map(pose), count);
        // A lossy fault may leave no sample right.
        if self.hypothesis.codec.is_lossy {
            let blind = (0..150 * count)
                .map(|_| Pose { fractions: [0.01, 0.9], ..pose(random_rotation(&mut random)) });
            starts.extend(self.likeliest(blind, count));
        }
        starts
    }

    /// What some `rounds` of improving make of the start that does best in the first few.
    pub fn fit(&self, starts: impl IntoIterator<Item = Pose>, rounds: usize) -> Option<Fit> {
        const TRIAL_ROUNDS: usize = 3;
        let trials = starts
            .into_iter()
            .map(|pose| self.improved(self.allowed(pose), TRIAL_ROUNDS.min(rounds)));
        let best = trials.max_by(|a, b| a.mean_ratio().total_cmp(&b.mean_ratio()))?;
        Some(if rounds > TRIAL_ROUNDS {
            self.improved(best.hypothesis.pose, rounds - TRIAL_ROUNDS)
        } else {
            best
        })
    }

    /// Under this pose as it is.
    pub fn evaluate(&self, pose: Pose) -> Fit {
        let mut log_likelihood_ratios = vec![0.0; self.count];
        for it in &self.observed {
            log_likelihood_ratios[it.index] = self.likelihoods(&pose, it).1.ln();
        }
        Fit { hypothesis: Hypothesis { pose, ..*self.hypothesis }, log_likelihood_ratios }
    }

    /// Without the paths that the hypothesis lacks.
    fn allowed(&self, pose: Pose) -> Pose {
        let [correct, faulty] = pose.fractions;
        let fractions = match self.hypothesis.extent {
            _ if !self.hypothesis.codec.is_faulty() => [correct + faulty, 0.0],
            Extent::Whole => [0.0, correct + faulty],
            Extent::Part => [correct, faulty],
        };
        Pose { fractions, ..pose }
    }

    /// Many guesses on a few samples, then the better ones on more.
    fn likeliest(&self, poses: impl Iterator<Item = Pose>, count: usize) -> Vec<Pose> {
        let mut poses: Vec<_> = poses.map(|pose| (0.0, self.allowed(pose))).collect();
        for (samples, kept) in [(10, 4 + poses.len() / 10), (40, count)] {
            for (likelihood, pose) in &mut poses {
                let each =
                    self.observed.iter().take(samples).map(|it| self.likelihoods(pose, it).1);
                *likelihood = each.product();
            }
            poses.sort_by(|a, b| b.0.total_cmp(&a.0));
            poses.truncate(kept);
        }
        poses.into_iter().map(|(_, pose)| pose).collect()
    }

    fn improved(&self, mut pose: Pose, rounds: usize) -> Fit {
        pose.basis.origin = Origin::Fitted(self.count);
        for _ in 0..rounds {
            let (before, step) = (pose.noise_scale, self.improve(&mut pose));
            if step < 0.03 * pose.noise_scale && pose.noise_scale > 0.98 * before {
                break;
            }
        }
        self.evaluate(pose)
    }

    fn predict(&self, pose: &Pose, sample: &Sample, path: Path) -> DVec3 {
        let hypothesis = self.hypothesis;
        let predicted = if self.precision.is_some() {
            let codes = hypothesis.predicted_codes(self.data, pose, (sample, path), |n| n);
            codes.map(|codes| hypothesis.result_of(&pose.basis, path, codes))
        } else {
            pose.input(sample).map(|n| statistical::predict(hypothesis, pose, path, n))
        };
        predicted.unwrap_or(DVec3::NAN)
    }

    /// Against chance: on each path, and in all, with the residual on the likelier path. The noise has a
    /// heavy tail (Student's, with two degrees of freedom), since one material is smooth and the next is rough.
    fn likelihoods(&self, pose: &Pose, it: &Observed) -> ([f64; 2], f64, DVec3) {
        let on = |path: Path| {
            let (fraction, (direction, rarity)) =
                (pose.fractions[path as usize], it.measured[path as usize]);
            if fraction == 0.0 {
                return (0.0, DVec3::NAN);
            }
            let residual = direction - self.predict(pose, it.sample, path);
            // The maximum drops a NaN.
            (
                (fraction * rarity * pose.noise_scale.powi(2)
                    / (PI * spread(pose, residual).powi(2)))
                .max(0.0),
                residual,
            )
        };
        let (correct, faulty) = (on(Path::Correct), on(Path::Faulty));
        let all = correct.0 + faulty.0 + 1.0 - pose.fractions[0] - pose.fractions[1];
        ([correct.0, faulty.0], all, if faulty.0 > correct.0 { faulty.1 } else { correct.1 })
    }

    /// One round of expectation-maximisation, with a Gauss-Newton step. Gives the step's size.
    fn improve(&self, pose: &mut Pose) -> f64 {
        // A rounded prediction is in the residual too, so its slope is taken from both sides.
        let is_central = self.precision.is_some();
        let probe = if is_central { (2.0 * PROBE).min(4.0 * pose.noise_scale) } else { PROBE };
        let probes: [_; Pose::UNKNOWNS] = from_fn(|unknown| {
            let moved = |by: f64| pose.moved(from_fn(|at| by * f64::from(at == unknown)));
            pose.unknowns()[unknown].then(|| [moved(probe), moved(-probe)])
        });
        // Half a sample each keeps every path possible.
        let mut counts = pose.fractions.map(|it| 0.5 * it.ceil());
        let (mut equations, mut squares) = (NormalEquations::new(), 0.0);
        for it in &self.observed {
            let (each, all, residual) = self.likelihoods(pose, it);
            (0..2).for_each(|path| counts[path] += each[path] / all);
            let path = PATHS[usize::from(each[1] > each[0])];
            let predicted = it.measured[path as usize].0 - residual;
            let weight = (each[0] + each[1]) / all / spread(pose, residual);
            let mut slopes = [DVec3::ZERO; Pose::UNKNOWNS];
            let at = |moved: &Pose| self.predict(moved, it.sample, path);
            for (slope, probes) in slopes.iter_mut().zip(&probes) {
                *slope = match probes {
                    Some([more, less]) if is_central => (at(more) - at(less)) / (2.0 * probe),
                    Some([more, _]) => (at(more) - predicted) / probe,
                    None => DVec3::ZERO,
                };
            }
            if weight > 0.0
                && slopes.iter().all(|slope| slope.length_squared() < STEEPEST * STEEPEST)
            {
                squares += weight * residual.length_squared();
                equations.add(weight, &slopes, residual);
            }
        }
        let step = equations.solve(1e-4);
        let size = step.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
        // Normals that come back right under any rotation must not silence the rest at once.
        let annealed = if pose.basis.rotates_back && self.precision.is_none() {
            0.7 * pose.noise_scale
        } else {
            0.0
        };
        let min_noise = self.precision.unwrap_or(NOISE_SCALES[0]).max(annealed);
        *pose = Pose {
            noise_scale: (squares / equations.weight).sqrt().min(NOISE_SCALES[1]).max(min_noise),
            fractions: counts.map(|count| count / (self.observed.len() + 2) as f64),
            ..pose.moved(step.map(|it| it / (size / 0.4).max(1.0)))
        };
        size
    }
}

fn spread(pose: &Pose, residual: DVec3) -> f64 {
    pose.noise_scale.powi(2) + residual.length_squared()
}

/// The density is estimated from each direction's nearest neighbours.
fn with_rarities(all: Vec<statistical::Measurement>) -> Vec<(DVec3, f64)> {
    let others = &all[..all.len().min(96)];
    let (rank, mut distances) = (others.len().div_ceil(16).min(others.len() - 1), Vec::new());
    let with_rarity = |measurement: &statistical::Measurement| {
        distances.clear();
        distances.extend(
            others.iter().map(|other| other.direction.distance_squared(measurement.direction)),
        );
        let squared =
            distances.select_nth_unstable_by(rank, f64::total_cmp).1.max(NOISE_SCALES[0].powi(2));
        let within = distances.iter().filter(|distance| **distance <= squared).count().max(1);
        let rarity = (PI * squared * others.len() as f64 / within as f64).min(4.0 * PI);
        (
            measurement.direction,
            rarity * if measurement.has_valid_length == Some(true) { VALID_LENGTH } else { 1.0 },
        )
    };
    all.iter().map(with_rarity).collect()
}

/// Half of them mirror.
fn random_rotation(random: &mut Rng) -> DMat3 {
    let parts = DVec4::from([(); 4].map(|()| random.f64() + random.f64() - 1.0));
    DMat3::from_quat(DQuat::from_vec4(parts).normalize()) * if random.bool() { 1.0 } else { -1.0 }
}
