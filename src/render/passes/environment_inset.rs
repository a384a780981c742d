//! Draws the environment map that a surface of the settings' roughness reads, over part of the picture.

use super::prelude::*;
use crate::render::{Environment, resources::environment::environment_maps};

/// As in `environment.glsl`.
const LEVELS: f32 = 9.0;

pub fn environment_inset(cx: &mut Context, picture: &Image) -> Result<()> {
    let (settings, Size { width, height }) = (cx.settings, picture.size());
    let inset = Environment::inset(egui::Rect::from_min_max(
        egui::Pos2::ZERO,
        egui::pos2(width as f32, height as f32),
    ));
    let area = vk::Rect2D {
        offset: vk::Offset2D { x: inset.left() as i32, y: inset.top() as i32 },
        extent: Size { width: inset.width() as u32, height: inset.height() as u32 },
    };
    if area.extent.width.min(area.extent.height) == 0 {
        return Ok(());
    }
    let ([x, y, side], maps) = (Environment::INSET, environment_maps(cx)?);
    Fullscreen::new("environment inset", "environment_inset.frag")
        .filtered("ENVIRONMENT", maps.as_deref())
        .define("INSET", format!("vec3({x}, {y}, {side})"))
        .define("LEVEL", (settings.roughness.unwrap_or(0.0) * (LEVELS - 1.0)).round())
        .flag("NO_BORDER", settings.environment.lacks_border)
        .within(area)
        .draw(cx, &[(picture, Use::BlendedColor)])
}
