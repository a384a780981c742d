//! Expected figures and helpers, which the tests of every crate include.

use glam::DVec3;
use proptest::{prelude::ProptestConfig, test_runner::RngSeed};

use crate::{
    catalogue::{Domain, ErrorSummary, Reference, directions},
    registry::Choice,
};

/// Mean and max in degrees over two million uniform directions, from independent float64 models.
pub const FIGURES: &[(&str, f64, f64)] = &[
    ("oct:rg8", 0.3353, 0.942),
    ("oct:rg8-snorm", 0.3369, 0.950),
    ("oct:rgb10a2", 0.08364, 0.236),
    ("oct:rg16", 0.001305, 0.00368),
    ("oct:rg16-snorm", 0.001305, 0.00368),
    ("oct:rg16f", 0.01500, 0.0588),
    ("oct-precise:rg8", 0.3133, 0.633),
    ("oct-precise:rg16-snorm", 0.001220, 0.00245),
    ("oct-packed:rgba8", 0.02089, 0.0589),
    ("oct-unity:rgba8", 0.02895, 0.107),
    ("oct-signed:rgb10a2", 0.0596, 0.136),
    ("oct-equal-area:rg8-snorm", 0.3061, 0.583),
    // The maxima are the cubic's: 0.5175 times 127 / 32767 for 16 bits.
    ("oct-warped:rg8-snorm", 0.3046, 0.5175),
    ("oct-warped:rg8", 0.3035, 0.560),
    ("oct-warped:rg16-snorm", 0.001181, 0.002006),
    ("xyz:rgba8", 0.170, 0.387),
    ("xyz:rgba8-snorm", 0.170, 0.387),
    ("xyz:rgb10a2", 0.04225, 0.0966),
    ("xyz:rgba16f", 0.006053, 0.0229),
    ("spherical:rg8", 0.355, 0.79),
    ("stereographic:rg8", 0.4584, 1.124),
    ("hemi-oct:rg8-snorm", 0.240, 0.550),
    ("oct:rg8:no-unfold", 9.29, 54.7),
    ("oct:rg8:no-swap", 17.6, 90.0),
    ("oct:rg8:unfold-in-place", 9.28, 45.0),
    ("oct:rg8:sign-zero", 0.3353, 0.942),
    ("oct:rg8:double-remap", 87.8, 180.0),
    ("oct:rg8:missing-remap", 76.9, 180.0),
    ("oct:rg8:clamped-write", 49.8, 180.0),
    ("oct:rg8:truncate", 0.671, 1.90),
    ("oct:rg8:srgb-read", 59.1, 117.0),
    ("oct:rg8:no-normalize", 0.3353, 0.942),
];

/// The mean, and bounds on a max that a sample finds only roughly.
const BOUNDED: &[(&str, f64, [f64; 2])] = &[
    ("fibonacci:rg8", 0.3029, [0.5, 0.611]),
    ("best-fit:rgba8", 0.0280, [0.25, 0.32]),
    ("spheremap:rg8", 0.492, [11.0, 13.0]),
];

/// Holds a way of measuring to every figure: 1% on the mean, and 3% on the max.
pub fn check_figures(
    can_store: impl Fn(&str) -> bool,
    mut error_of: impl FnMut(&str, &[DVec3]) -> ErrorSummary,
) {
    let samples =
        [Domain::Sphere, Domain::Hemisphere].map(|domain| directions::uniform(1_000_000, domain));
    let exact = FIGURES.iter().map(|&(spec, mean, max)| (spec, mean, [0.97 * max, 1.03 * max]));
    for (spec, mean, [low, high]) in
        exact.chain(BOUNDED.iter().copied()).filter(|it| can_store(it.0))
    {
        let domain = codec(spec).encoding().domain;
        let error = error_of(spec, &samples[usize::from(domain == Domain::Hemisphere)]);
        assert!((error.mean_deg / mean - 1.0).abs() < 0.01, "{spec}: {error:?}");
        assert!((low..=high).contains(&error.max_deg), "{spec}: {error:?}");
    }
}

/// The reference for `ENCODING:FORMAT[:FAULT]`.
pub fn codec(spec: &str) -> Reference {
    let mut names = spec.split(':');
    let mut name = || names.next().unwrap_or("none");
    Reference::new(
        Choice::named(name()).unwrap(),
        Choice::named(name()).unwrap(),
        Choice::named(name()).unwrap(),
    )
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
