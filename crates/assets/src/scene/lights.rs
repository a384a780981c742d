//! A scene's own lights. An illuminance of 1 makes a white matt surface show as white.

use glam::{DVec3, Vec3};

#[derive(Clone, Copy)]
pub struct Sun {
    pub to_light: DVec3,
    pub illuminance: Vec3,
}

/// A point light or, with a cone, a spot light.
#[derive(Clone, Copy)]
pub struct Lamp {
    pub position: DVec3,
    /// The illuminance at a distance of 1.
    pub intensity: Vec3,
    /// The distance at which its light has faded to nothing.
    pub range: f64,
    pub cone: Option<Cone>,
    /// Of the glowing ball that is drawn in its place. Zero draws none.
    pub bulb_radius: f64,
}

/// The light is full inside the inner angle, and zero outside the outer one. Both are in radians from the axis.
#[derive(Clone, Copy)]
pub struct Cone {
    pub axis: DVec3,
    pub inner: f64,
    pub outer: f64,
}

#[derive(Clone)]
pub enum Lamps {
    Fixed(Vec<Lamp>),
    /// Any number of them, for a frame's number.
    Moving(fn(usize, u32) -> Vec<Lamp>),
}

#[derive(Clone)]
pub struct Lights {
    pub sun: Option<Sun>,
    /// Stands in for light that has bounced.
    pub ambient: Vec3,
    pub lamps: Lamps,
}

impl Lamp {
    /// On a surface that faces it. The fade towards its range and the cone are those of glTF's KHR_lights_punctual.
    pub fn illuminance_at(&self, point: DVec3) -> Vec3 {
        let (offset, squared) = (point - self.position, point.distance_squared(self.position));
        let fade = (1.0 - (squared / self.range.powi(2)).powi(2)).max(0.0);
        let in_cone = self.cone.map_or(1.0, |cone| {
            let (scale, bias) = cone.scale_and_bias();
            (scale * cone.axis.dot(offset.normalize_or_zero()) + bias).clamp(0.0, 1.0).powi(2)
        });
        self.intensity * (fade * in_cone / squared.max(f64::MIN_POSITIVE)) as f32
    }
}

impl Cone {
    /// They map the cosine of the angle from the axis to 0 at the outer angle, and 1 at the inner one.
    pub fn scale_and_bias(&self) -> (f64, f64) {
        let scale = 1.0 / (self.inner.cos() - self.outer.cos()).max(1e-3);
        (scale, -self.outer.cos() * scale)
    }
}

impl Lamps {
    /// `count` is how many to make, if they are not fixed.
    pub fn in_frame(&self, count: usize, frame_number: u32) -> Vec<Lamp> {
        match self {
            Self::Fixed(lamps) => lamps.clone(),
            Self::Moving(place) => place(count, frame_number),
        }
    }
}
