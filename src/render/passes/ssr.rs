//! Finds what each glossy surface mirrors in the lit picture, and gives the light with those reflections.

use super::{lighting::Lit, prelude::*};
use crate::render::{Effect, resources::targets::HIGH_RANGE};

pub fn ssr(cx: &mut Context, gbuffer: &GBuffer, lit: &Lit) -> Result<Rc<Image>> {
    let target = cx.target("light with reflections", HIGH_RANGE)?;
    Fullscreen::new("ssr", "ssr.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("LIGHT", &*lit.light)
        .texture("ENVIRONMENT_REFLECTION", lit.environment_reflection.as_deref())
        .flag("TAA", cx.effects.has(Effect::Taa))
        .flag("VIEW_SSR", cx.settings.view.effect == Some(Effect::Ssr))
        .draw(cx, &[(&target, Use::ClearedColor)])?;
    Ok(target)
}
