//! Fetches each pixel's normal from the G-buffer, decodes it, and shades.

use super::prelude::*;
use crate::render::{
    BACKGROUND, Effect,
    frame::Output,
    resources::{environment::environment_maps, targets::HIGH_RANGE},
};

#[derive(Default)]
pub struct LightingInputs {
    pub shadow_mask: Option<Rc<Image>>,
    pub occlusion: Option<Rc<Image>>,
    pub lamp_light: Option<Rc<Image>>,
    /// In place of the decoded normals, to show what the encoding costs.
    pub true_normals: Option<Rc<Image>>,
}

pub struct Lit {
    pub light: Rc<Image>,
    /// Only if screen-space reflections will replace some of it.
    pub environment_reflection: Option<Rc<Image>>,
}

pub fn lighting(
    cx: &mut Context,
    gbuffer: &GBuffer,
    inputs: &LightingInputs,
    output: Output,
) -> Result<Lit> {
    let (settings, environment) = (cx.settings, environment_maps(cx)?);
    let (name, format, background) = match output {
        Output::Picture(format) => ("picture", format, Use::FilledColor(BACKGROUND)),
        Output::LinearLight(format) => ("light", format, Use::ClearedColor),
    };
    let suffix = if inputs.true_normals.is_some() { " with true normals" } else { "" };
    let light = cx.target(&format!("{name}{suffix}"), format)?;
    let keeps_reflection = environment.is_some() && cx.effects.has(Effect::Ssr);
    let environment_reflection =
        keeps_reflection.then(|| cx.target("environment reflection", HIGH_RANGE)).transpose()?;
    let mut targets = vec![(&*light, background)];
    targets.extend(environment_reflection.as_deref().map(|it| (it, Use::ReplacedColor)));
    Fullscreen::new("lighting", "lighting.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .filtered("ENVIRONMENT", environment.as_deref())
        .texture("TRUE_NORMALS", inputs.true_normals.as_deref())
        .texture("SHADOW_MASK", inputs.shadow_mask.as_deref())
        .filtered("AMBIENT_OCCLUSION", inputs.occlusion.as_deref())
        .texture("LAMP_LIGHT", inputs.lamp_light.as_deref())
        .choice(settings.shading)
        .flag("SCENE_LIGHTS", cx.effects.has(Effect::Lights))
        .flag("KEEPS_REFLECTION", keeps_reflection)
        .flag("KEY_LIGHT", settings.environment.panorama.is_none())
        .flag("NO_BORDER", settings.environment.lacks_border)
        .flag("STRETCH", settings.stretch.factor != 1.0)
        .flag("LINEAR_OUTPUT", matches!(output, Output::LinearLight(_)))
        .flag("HALF_FLOAT_OUTPUT", format == HIGH_RANGE)
        .draw(cx, &targets)?;
    Ok(Lit { light, environment_reflection })
}
