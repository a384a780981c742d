//! The curved metal: an armillary sphere on a pedestal, and urns between the columns.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, EulerRot, dvec3};

use super::{ARCADE, BAY, Builder, Finish};
use crate::scene::{Mesh, shapes};

const SPHERE_CENTRE: DVec3 = dvec3(-2.6, 2.05, 0.0);

#[rustfmt::skip]
pub fn build(hall: &mut Builder) {
    const PEDESTAL: &[[f64; 2]] = &[
        [0.8, 0.0], [0.8, 0.1], [0.8, 0.14], [0.45, 0.16], [0.2, 0.3], [0.12, 0.5], [0.3, 0.62], [0.1, 0.72], [0.06, 0.86],
    ];
    const URN: &[[f64; 2]] = &[
        [0.26, 0.0], [0.27, 0.07], [0.09, 0.1], [0.08, 0.25], [0.42, 0.42], [0.5, 0.85], [0.18, 1.02], [0.14, 1.2],
        [0.32, 1.32], [0.22, 1.33], [0.0, 1.1],
    ];
    hall.add(Finish::Brass, lathe(SPHERE_CENTRE.with_y(0.0), [40, 28], PEDESTAL));
    hall.add(Finish::Steel, shapes::sphere(SPHERE_CENTRE, 0.56, 24));
    for (radius, [yaw, pitch, roll]) in [(1.2, [1.2, 0.0, 0.0]), (1.07, [0.3, 1.15, 0.0]), (0.94, [2.2, 0.9, 0.3]), (0.8, [0.2, -0.5, 0.0])] {
        hall.add(Finish::Brass, ring(radius, DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)));
    }
    for (bay, side) in [-1.0, 0.0, 1.0, 2.0].into_iter().flat_map(|bay| [(bay, -1.0), (bay, 1.0)]) {
        hall.add(Finish::Copper, lathe(dvec3(bay * BAY, 0.0, side * ARCADE), [28, 24], URN));
    }
}

/// A profile of radii and heights, turned about the upright line through `foot`.
pub fn lathe(foot: DVec3, grid: [u32; 2], profile: &[[f64; 2]]) -> Mesh {
    shapes::surface(grid, &|uv| {
        let ([radius, height], (sin, cos)) =
            (shapes::spline(profile, uv.y), (TAU * uv.x).sin_cos());
        foot + dvec3(radius * sin, height, radius * cos)
    })
}

/// A band that is wider than it is thick. Before it is turned, its axis is Z.
fn ring(radius: f64, turn: DQuat) -> Mesh {
    shapes::surface([64, 10], &|uv| {
        let ((sin, cos), (across, out)) = ((TAU * uv.x).sin_cos(), (TAU * uv.y).sin_cos());
        let radius = radius + 0.03 * out;
        SPHERE_CENTRE + turn * dvec3(radius * cos, radius * sin, 0.075 * across)
    })
}
