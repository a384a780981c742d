//! Exposes, tone maps and sRGB-encodes the light of a frame with effects.

use super::prelude::*;
use crate::render::{BACKGROUND, Effect, frame::Output};

pub fn display(cx: &mut Context, light: &Rc<Image>, output: Output) -> Result<Rc<Image>> {
    let Output::Picture(format) = output else { return Ok(light.clone()) };
    let (target, [red, green, blue]) = (cx.target("picture", format)?, BACKGROUND);
    Fullscreen::new("display", "display.frag")
        .texture("LIGHT", &**light)
        .define("BACKGROUND", format!("vec3({red}, {green}, {blue}) / 255.0"))
        .choice(cx.settings.shading)
        .flag("SCENE_LIGHTS", cx.effects.has(Effect::Lights))
        .draw(cx, &[(&target, Use::ReplacedColor)])?;
    Ok(target)
}
