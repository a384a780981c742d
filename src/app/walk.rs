//! Walking with W, A, S and D, while the right mouse button is held.

use std::time::Instant;

use glam::DVec2;
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::scene::Camera;

/// By their place on the keyboard, each with its step to the right and forwards.
const KEYS: [(KeyCode, DVec2); 4] = [
    (KeyCode::KeyW, DVec2::Y),
    (KeyCode::KeyA, DVec2::NEG_X),
    (KeyCode::KeyS, DVec2::NEG_Y),
    (KeyCode::KeyD, DVec2::X),
];
/// In distances from the eye to its target, each second.
const SPEED: f64 = 0.4;

/// It lasts from the press of the button to its release.
pub struct Walk {
    held: [bool; KEYS.len()],
    moved_at: Instant,
    /// Whether a key has been used. A drag then turns the camera, and no longer pans.
    pub has_begun: bool,
}

impl Walk {
    pub fn new() -> Self {
        Self { held: Default::default(), moved_at: Instant::now(), has_begun: false }
    }

    /// Gives whether it is one of the four keys.
    pub fn on_key(&mut self, key: PhysicalKey, is_pressed: bool, camera: &mut Camera) -> bool {
        let Some(index) = KEYS.iter().position(|(code, _)| key == *code) else { return false };
        self.advance(camera);
        (self.held[index], self.has_begun) = (is_pressed, true);
        true
    }

    /// Moves the camera for the time that has passed, and gives whether it is still moving.
    pub fn advance(&mut self, camera: &mut Camera) -> bool {
        let seconds = std::mem::replace(&mut self.moved_at, Instant::now()).elapsed().as_secs_f64();
        let step: DVec2 =
            KEYS.iter().zip(self.held).filter(|(_, is_held)| *is_held).map(|(key, _)| key.1).sum();
        camera.walk(step.normalize_or_zero() * SPEED * seconds.min(0.25));
        self.held.contains(&true)
    }
}
