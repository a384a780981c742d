//! The main thresholds of a verdict. Each test's own tolerances stand beside it, in `model`.
//! Distances are between unit vectors, so nearly radians.
//! Those "from the sweep" were chosen on its seeds below 2000, and the docs give results on others.

use std::ops::RangeInclusive;

/// The fraction of a frame's pixels that may be outliers. Two saves of one frame can differ on a few
/// silhouette pixels; and normals from depth are wrong on slivers (from the sweep).
pub const OUTLIERS_WITH_REFERENCE: f64 = 5e-5;
pub const OUTLIERS_WITH_DEPTH: f64 = 0.003;
/// Those of them that may hold no normal at all, which no sliver explains: a few silhouette pixels.
pub const CLEARED: f64 = 3e-4;
/// More are allowed for each pixel that a lossy fault changes, since its seams magnify the least noise (from the sweep).
pub const OUTLIERS_OF_FAULT: f64 = 0.005;
/// The fraction that may be a few steps off, since Vulkan gives divisions and sines only a bound.
pub const IMPRECISE: f64 = 0.01;
/// The fraction of the pixels beside a jump in depth that may be outliers, and that may also hold a mix of
/// their neighbours' codes. A resolve mixes most of them, and the bevels of real meshes up to 7%.
pub const WRONG_EDGES: f64 = 0.15;
pub const BLENDED_EDGES: f64 = 0.08;

/// The least mean log-likelihood ratio: the surfaces must make a sample 1.6 times likelier than chance.
pub const MIN_RATIO: f64 = 0.5;
/// Hypotheses fit alike if their losses differ by less than this many standard errors (p = 0.006).
pub const STANDARD_ERRORS: f64 = 2.5;
/// What a fault that touches nothing can gain in that ratio, and the most that chance is allowed (from the sweep).
pub const RATIO_SLACK: RangeInclusive<f64> = 0.02..=0.25;

/// A decoded normal this near its prediction came from the predicted code. Another is a step away.
pub const EXACT_IN_STEPS: f64 = 0.2;
/// The maximum bias in one direction bin, in quantisation steps. Truncation has at least 0.7.
pub const BIAS_IN_STEPS: f64 = 0.45;
/// The same with depth as the reference: 1.5 degrees for the error of its normals, and a part of the noise scale (from the sweep).
pub const BIAS_WITH_DEPTH: [f64; 2] = [0.026, 0.3];
/// The maximum bias of a screen tile or a direction bin: 5 degrees, and a multiple of the noise scale (from the sweep).
pub const LOCAL_BIAS: [f64; 2] = [0.09, 2.4];
/// Bumps on a part of the frame excuse at most 7 degrees more of a tile's bias.
pub const MAX_BUMP_SIZE: f64 = 0.12;
/// Fewer samples of a tile, or of a cell, are a sliver at a silhouette or one bump (from the sweep).
pub const MIN_IN_TILE: f64 = 16.0;
pub const MIN_IN_CELL: f64 = 5.0;
/// How many samples may be in bins with more bias, as those that only silhouettes have do (from the sweep).
pub const MAX_IN_BIASED_CELLS: usize = 48;
/// How many times the scatter within a tile the noise scale may be, since bumps can be wider than a tile.
pub const NOISE_OVER_SCATTER: f64 = 2.0;
/// How far another smooth decoder that fits as well may move the normals: 2 degrees if it surely
/// fits better, and else 7. Both are judgements, which the leave-one-out test checks.
pub const AMBIGUITY: [f64; 2] = [0.035, 0.12];
/// The noise scale of a frame with no normal maps: 2 degrees.
pub const SMOOTH: f64 = 0.035;
/// Normal maps that are stronger than 12 degrees hide a bias of 30.
pub const MAX_NOISE: f64 = 0.21;
/// A frame is not called healthy if a part of it could be 25 degrees off without showing it (from the sweep).
pub const MAX_UNSEEN_BIAS: f64 = 0.436;

/// How many directions the data must have, and how far apart. Two fix a rotation, and a camera has
/// two unknowns more, so a fit needs several times that many to be tested by them.
pub const EXACT_DIRECTIONS: (usize, f64) = (4, 0.06);
pub const FITTED_DIRECTIONS: (usize, f64) = (12, 0.06);
pub const DEPTH_DIRECTIONS: (usize, f64) = (12, 0.25);
/// How many directions a fault must change, with a reference and with depth as the reference. One flat face could
/// be wrong in most ways by chance.
pub const FAULT_DIRECTIONS: [(usize, f64); 2] = [(3, 0.06), (8, 0.06)];

/// From a 90 mm lens on full frame to a headset. A fit that needs more is bending the normals.
pub const FOV_DEG: RangeInclusive<f64> = 15.0..=100.0;
/// How far from level a camera may be rolled, and a floor from an axis: 4 degrees, twice a fit's error.
pub const LEVEL: f64 = 0.07;

/// A fitted centre that is this fraction of the height from the middle is no noise of the fit.
pub const OFF_CENTRE: f64 = 0.02;
