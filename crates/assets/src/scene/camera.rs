//! A camera that orbits a target. It is f64, so that a model far from the origin holds still.

use std::f64::consts::FRAC_PI_2;

use anyhow::{Result, ensure};
use glam::{
    DMat4, DVec2, DVec3,
    dcamera::rh::{proj::vulkan::perspective_infinite_reverse, view::look_to_mat4},
    dvec2, dvec3,
};

use crate::io::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    /// Vertical.
    pub fov_deg: f64,
    /// About the line of sight, in radians. At zero the horizon is level.
    pub roll: f64,
}

/// A camera of a model's file.
#[derive(Clone)]
pub struct NamedCamera {
    /// Its index in the file, its own name and its node's name, as far as it has them.
    pub names: Vec<String>,
    /// `None` if it is orthographic.
    pub camera: Option<Camera>,
}

impl Camera {
    pub const fn new(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, fov_deg: 45.0, roll: 0.0 }
    }

    /// Its target is at `eye + forwards`, and it is rolled so that `right` points to the right.
    pub fn oriented(eye: DVec3, forwards: DVec3, right: DVec3) -> Self {
        let level = Self::new(eye, eye + forwards);
        let seen = level.world_to_view().transform_vector3(right);
        Self { roll: seen.y.atan2(seen.x), ..level }
    }

    pub fn check(&self) -> Result<()> {
        // Nearer than this, the direction between the two is only rounding.
        let least = (1e-12 * self.target.length()).max(1.0 / limits::COORDINATE);
        ensure!(self.distance() > least, "the eye is on its target; move one of them");
        Ok(())
    }

    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// Moves along the line of sight until the points just fit the frame, but no nearer than `least`.
    pub fn framing(self, points: impl Iterator<Item = DVec3>, aspect: f64, least: f64) -> Self {
        /// The window's panel covers the rest of a wider frame.
        const WIDEST: f64 = 1.45;
        const FILLED: f64 = 0.9;
        let slopes = FILLED * self.half_height() * dvec2(aspect.min(WIDEST), 1.0);
        let to_view = self.world_to_view();
        let distance_for = |point: DVec3| {
            let seen = to_view.transform_vector3(point - self.target);
            (seen.z + (seen.truncate().abs() / slopes).max_element()).max(1.1 * seen.z)
        };
        let distance = points.map(distance_for).fold(least, f64::max);
        Self { eye: self.target + self.backwards() * distance, ..self }
    }

    pub fn world_to_view(&self) -> DMat4 {
        let back = self.backwards();
        let straight_up_or_down = back.cross(DVec3::Y).length() < 1e-9;
        DMat4::from_rotation_z(-self.roll)
            * look_to_mat4(
                self.eye,
                -back,
                if straight_up_or_down { DVec3::NEG_Z * back.y } else { DVec3::Y },
            )
    }

    /// The distance to the near plane. A depth of d is at `near / d`.
    pub fn near(&self) -> f64 {
        1e-4 * self.distance()
    }

    /// Reversed and infinite, which with float depth is precise at any distance.
    pub fn view_to_clip(&self, aspect: f64) -> DMat4 {
        perspective_infinite_reverse(self.fov_deg.to_radians(), aspect, self.near())
    }

    /// Turns about the target, by radians to the right and upwards.
    pub fn orbit(&mut self, turn: DVec2) {
        self.eye = self.target + self.distance() * from_angles(to_angles(self.backwards()) + turn);
    }

    /// Turns on the spot, by radians to the right and upwards.
    pub fn look(&mut self, turn: DVec2) {
        let forwards = from_angles(to_angles(-self.backwards()) + dvec2(-turn.x, turn.y));
        self.target = self.eye + self.distance() * forwards;
    }

    /// Moves to the right and forwards, by multiples of the distance to the target.
    pub fn walk(&mut self, step: DVec2) {
        self.shift(dvec3(step.x, 0.0, -step.y) * self.distance());
    }

    /// Slides the scene across the screen, by fractions of the frame's height.
    pub fn pan(&mut self, shift: DVec2) {
        self.shift(-shift.extend(0.0) * 2.0 * self.half_height() * self.distance());
    }

    fn shift(&mut self, in_view: DVec3) {
        let in_world = self.world_to_view().transpose().transform_vector3(in_view);
        self.eye += in_world;
        self.target += in_world;
    }

    pub fn zoom(&mut self, factor: f64) {
        let moved = Self { eye: self.target + (self.eye - self.target) * factor, ..*self };
        if moved.check().is_ok() && moved.distance() < limits::COORDINATE {
            *self = moved;
        }
    }

    fn backwards(&self) -> DVec3 {
        (self.eye - self.target).normalize()
    }

    /// Of the view, at a distance of 1.
    pub fn half_height(&self) -> f64 {
        (self.fov_deg.to_radians() / 2.0).tan()
    }
}

/// A direction's azimuth about Y, from +Z towards +X, and its elevation.
pub fn to_angles(direction: DVec3) -> DVec2 {
    dvec2(direction.x.atan2(direction.z), direction.y.atan2(direction.x.hypot(direction.z)))
}

/// The elevation stops short of the poles, where the azimuth would be lost.
pub fn from_angles(angles: DVec2) -> DVec3 {
    let (height, ring) = angles.y.clamp(1e-3 - FRAC_PI_2, FRAC_PI_2 - 1e-3).sin_cos();
    dvec3(ring * angles.x.sin(), height, ring * angles.x.cos())
}
