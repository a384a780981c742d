//! The directions that measurements and tests send through a codec.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};

use super::Domain;

const SEED: u64 = 0x00c7_a1ab;

/// The same `count` uniform directions on every run.
pub fn uniform(count: usize, domain: Domain) -> Vec<DVec3> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut direction = || {
        // Archimedes: equal slices of z have equal area.
        let z = match domain {
            Domain::Sphere => 2.0 * random.f64() - 1.0,
            Domain::Hemisphere => random.f64(),
        };
        let (sin, cos) = (TAU * random.f64()).sin_cos();
        dvec3(cos, sin, 0.0) * (1.0 - z * z).sqrt() + DVec3::Z * z
    };
    (0..count).map(|_| direction()).collect()
}

pub const AXES: [DVec3; 6] =
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// What random directions never hit: the axes, the equator, and the fold's seams x = 0 and y = 0.
pub fn special(domain: Domain) -> Vec<DVec3> {
    const PER_CIRCLE: u32 = 4096;
    let circles = (0..PER_CIRCLE).flat_map(|step| {
        let (sin, cos) = (TAU * (f64::from(step) + 0.5) / f64::from(PER_CIRCLE)).sin_cos();
        [dvec3(cos, sin, 0.0), dvec3(0.0, cos, sin), dvec3(cos, 0.0, sin)]
    });
    AXES.into_iter().chain(circles).filter(|&n| domain.holds(n)).collect()
}
