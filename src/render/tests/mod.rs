//! The shipped shaders on a real device, under validation.

mod blending;
mod card;
mod codecs;
mod dither;
mod effects;
pub mod foreign;
mod frames;
mod materials;
mod modes;
mod shader_folder;
mod studio;
mod taa;
mod tangent_frames;
mod vertex_frames;

use std::rc::Rc;

use glam::DVec3;

use super::*;
use crate::{lessons::BuiltIn, registry::Choice};

const SMALL: Size = Size { width: 320, height: 180 };

pub fn mode(spec: &str) -> Mode {
    Mode::from_names(spec).unwrap()
}

/// SNORM targets are optional, and SwiftShader has none.
pub fn drawable(gpu: &Gpu, modes: impl IntoIterator<Item = Mode>) -> impl Iterator<Item = Mode> {
    modes.into_iter().filter(|mode| is_available(gpu, mode.format()))
}

fn stage(gpu: &Rc<Gpu>, scene: Scene) -> (Renderer, Settings) {
    let settings = Settings::of(&scene, SMALL);
    (Renderer::new(gpu, Arc::new(scene)).unwrap(), settings)
}

fn built_in(gpu: &Rc<Gpu>, name: &str) -> (Renderer, Settings) {
    stage(gpu, <&BuiltIn>::named(name).unwrap().build().unwrap())
}

fn picture(renderer: &mut Renderer, settings: &Settings, size: Size) -> image::RgbaImage {
    renderer.still(settings, size, |_| {}).unwrap()
}

/// The true and the decoded normal of each pixel that has geometry.
fn pairs(renderer: &mut Renderer, settings: &Settings) -> Vec<(DVec3, DVec3)> {
    renderer.snapshot(settings, SMALL).unwrap().pairs().unwrap().collect()
}
