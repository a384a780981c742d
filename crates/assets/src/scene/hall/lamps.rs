//! The lamps, which drift on loops. Their places depend only on the frame's number.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, dvec3, vec3};

use super::{HALF_LENGTH, HALF_WIDTH, LAMPS};
use crate::scene::Lamp;

const AMBER: Vec3 = vec3(1.0, 0.5, 0.16);
const COLORS: [Vec3; 6] = [
    AMBER,
    AMBER,
    vec3(1.0, 0.7, 0.4),
    vec3(1.0, 0.7, 0.4),
    vec3(0.15, 0.65, 1.0),
    vec3(1.0, 0.22, 0.3),
];
const FRAMES_IN_A_LOOP: f64 = 1200.0;

pub fn in_frame(count: usize, frame_number: u32) -> Vec<Lamp> {
    // More lamps are smaller and dimmer, so that the hall stays about as bright.
    let size = (LAMPS as f64 / count.max(LAMPS / 4) as f64).cbrt();
    let lamp = |index: usize| {
        let mut random = fastrand::Rng::with_seed(index as u64);
        let mut three = || dvec3(random.f64(), random.f64(), random.f64());
        let (place, phases, speeds) = (three(), three(), 0.5 + three());
        let home = dvec3(
            (2.0 * place.x - 1.0) * (HALF_LENGTH - 1.0),
            0.6 + 7.2 * place.y.powi(2),
            // The high ones stay under the vault.
            (2.0 * place.z - 1.0) * if place.y < 0.8 { HALF_WIDTH - 0.8 } else { 2.0 },
        );
        let angles = TAU * (phases + speeds * f64::from(frame_number) / FRAMES_IN_A_LOOP);
        Lamp {
            position: home + dvec3(0.7, 0.3, 0.5) * DVec3::map(angles, f64::sin),
            intensity: COLORS[index % COLORS.len()] * (0.28 * size * size) as f32,
            range: 2.2 * size,
            cone: None,
            bulb_radius: 0.016 * size.sqrt(),
        }
    };
    (0..count).map(lamp).collect()
}
