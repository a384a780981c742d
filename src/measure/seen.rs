//! What blending, and a camera in motion, do to stored normals.
//!
//! Each sample is any pixel of any camera with a 16:9 view that is 60 degrees high. Its surface faces the
//! eye, and a normal map has bent it by 10 degrees.

use std::f64::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3, dvec3};

use crate::{
    catalogue::{ErrorSummary, Tally},
    render::{Mode, RoundTrip, Sight},
    scene::Camera,
};

/// How far a decal's normal is from the surface's.
const DECAL_DEG: f64 = 15.0;
/// How far the camera turns, or the rays do when it moves, from one frame to the next.
const STEP_DEG: f64 = 0.05;
const CAMERAS: usize = 256;

/// What one camera sees.
pub struct CameraSamples {
    camera: Camera,
    to_eye: Vec<DVec3>,
    normals: Vec<DVec3>,
    decals: Vec<DVec3>,
}

/// Seeded, with about `samples` pixels in all.
pub fn views(samples: usize) -> Vec<CameraSamples> {
    let random = &mut Rng::with_seed(1);
    let each = samples.div_ceil(CAMERAS).clamp(1024, RoundTrip::BATCH).min(samples);
    let view = |_| {
        let camera = Camera {
            fov_deg: 60.0,
            roll: TAU * random.f64(),
            ..Camera::new(DVec3::ZERO, direction(random))
        };
        let to_world = DMat3::from_mat4(camera.world_to_view()).transpose();
        let mut view =
            CameraSamples { camera, to_eye: Vec::new(), normals: Vec::new(), decals: Vec::new() };
        for _ in 0..each {
            let [x, y] =
                [16.0 / 9.0, 1.0].map(|it| it * camera.half_height() * (2.0 * random.f64() - 1.0));
            let (to_eye, surface) = (to_world * dvec3(x, y, 1.0).normalize(), direction(random));
            let normal = tilted(surface * surface.dot(to_eye).signum(), 10.0, random);
            view.to_eye.push(to_eye);
            view.normals.push(normal);
            view.decals.push(tilted(normal, DECAL_DEG, random));
        }
        view
    };
    (0..samples.div_ceil(each)).map(view).collect()
}

fn direction(random: &mut Rng) -> DVec3 {
    let (z, (sin, cos)) = (2.0 * random.f64() - 1.0, (TAU * random.f64()).sin_cos());
    dvec3(cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z)
}

fn tilted(n: DVec3, degrees: f64, random: &mut Rng) -> DVec3 {
    DQuat::from_axis_angle(n.cross(direction(random)).normalize(), degrees.to_radians()) * n
}

impl CameraSamples {
    fn sight(&self) -> Sight<'_> {
        Sight { camera: self.camera, to_eye: &self.to_eye }
    }
}

/// Of the normals that can be seen, which in view space and ray space are not all normals.
pub fn visible_error(
    trip: &mut RoundTrip,
    mode: &Mode,
    views: &[CameraSamples],
) -> Result<ErrorSummary> {
    let mut tally = Tally::default();
    for view in views {
        let returned = trip.send_seen(mode, &view.normals, Some(view.sight()), None)?;
        tally.extend(view.normals.iter().copied().zip(returned.decoded()?));
    }
    Ok(tally.summary())
}

/// From the mean of two normals to what the device's blend of their codes decodes to. `None` if the
/// target cannot be blended.
pub fn blend_error(
    trip: &mut RoundTrip,
    mode: &Mode,
    views: &[CameraSamples],
) -> Result<Option<ErrorSummary>> {
    if !mode.format().can_be_blended() {
        return Ok(None);
    }
    let mut tally = Tally::default();
    for view in views {
        let blended =
            trip.send_seen(mode, &view.normals, Some(view.sight()), Some(&view.decals))?;
        let means = view
            .normals
            .iter()
            .zip(&view.decals)
            .map(|(normal, decal)| (normal + decal).normalize());
        tally.extend(means.zip(blended.decoded()?));
    }
    Ok(Some(tally.summary()))
}

/// How far a decoded normal jumps from one frame to the next: first when the camera turns on the spot, and
/// then when it moves sideways without turning.
pub fn motion_errors(
    trip: &mut RoundTrip,
    mode: &Mode,
    views: &[CameraSamples],
) -> Result<[ErrorSummary; 2]> {
    let mut tallies = [Tally::default(), Tally::default()];
    for view in views {
        let axes = DMat3::from_mat4(view.camera.world_to_view()).transpose();
        let [pitch, slide] = [axes.x_axis, axes.y_axis]
            .map(|axis| DQuat::from_axis_angle(axis, STEP_DEG.to_radians()));
        let turned = Camera::oriented(view.camera.eye, pitch * -axes.z_axis, axes.x_axis);
        let moved = Vec::from_iter(view.to_eye.iter().map(|it| slide * *it));
        let later = [
            Sight { camera: Camera { fov_deg: view.camera.fov_deg, ..turned }, ..view.sight() },
            Sight { to_eye: &moved, ..view.sight() },
        ];
        let before = trip.send_seen(mode, &view.normals, Some(view.sight()), None)?;
        for (tally, sight) in tallies.iter_mut().zip(later) {
            tally.extend(
                before
                    .decoded()?
                    .zip(trip.send_seen(mode, &view.normals, Some(sight), None)?.decoded()?),
            );
        }
    }
    Ok(tallies.map(Tally::summary))
}
