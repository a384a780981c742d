//! Finds what each glossy surface mirrors in the lit picture, and adds it to the light.

use super::{lighting::LightingInputs, prelude::*};
use crate::render::{
    Effect,
    resources::{environment::environment_maps, targets::HIGH_RANGE},
};

pub fn ssr(
    cx: &mut Context,
    gbuffer: &GBuffer,
    inputs: &LightingInputs,
    light: &Image,
) -> Result<Rc<Image>> {
    let (reflections, environment) = (cx.target("reflections", HIGH_RANGE)?, environment_maps(cx)?);
    Fullscreen::new("ssr", "ssr.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("LIGHT", light)
        .flag("TAA", cx.effects.has(Effect::Taa))
        .draw(cx, &[(&reflections, Use::ClearedColor)])?;
    inputs
        .bind(Fullscreen::new("ssr blend", "ssr.frag"))
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("REFLECTIONS", &*reflections)
        .filtered("ENVIRONMENT", environment.as_deref())
        .choice(cx.settings.shading)
        .blended(vk::ColorComponentFlags::RGBA)
        .draw(cx, &[(light, Use::BlendedColor)])?;
    Ok(reflections)
}
