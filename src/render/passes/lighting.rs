//! Fetches each pixel's normal from the G-buffer, decodes it, and shades.

use super::prelude::*;
use crate::render::{
    BACKGROUND,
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

impl LightingInputs {
    /// Gives a shader all that `effects.glsl` reads.
    pub fn bind<'a>(&'a self, pass: Fullscreen<'a>) -> Fullscreen<'a> {
        pass.texture("SHADOW_MASK", self.shadow_mask.as_deref())
            .filtered("AMBIENT_OCCLUSION", self.occlusion.as_deref())
            .texture("LAMP_LIGHT", self.lamp_light.as_deref())
            .flag("SCENE_LIGHTS", self.lamp_light.is_some())
    }
}

pub fn lighting(
    cx: &mut Context,
    gbuffer: &GBuffer,
    inputs: &LightingInputs,
    output: Output,
) -> Result<Rc<Image>> {
    let (settings, environment) = (cx.settings, environment_maps(cx)?);
    let (name, format, background) = match output {
        Output::Picture(format) => ("picture", format, Use::FilledColor(BACKGROUND)),
        Output::LinearLight(format) => ("light", format, Use::ClearedColor),
    };
    let suffix = if inputs.true_normals.is_some() { " with true normals" } else { "" };
    let target = cx.target(&format!("{name}{suffix}"), format)?;
    inputs
        .bind(Fullscreen::new("lighting", "lighting.frag"))
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .filtered("ENVIRONMENT", environment.as_deref())
        .texture("TRUE_NORMALS", inputs.true_normals.as_deref())
        .choice(settings.shading)
        .flag("KEY_LIGHT", settings.environment.panorama.is_none())
        .flag("NO_BORDER", settings.environment.lacks_border)
        .flag("STRETCH", settings.stretch.factor != 1.0)
        .flag("LINEAR_OUTPUT", matches!(output, Output::LinearLight(_)))
        .flag("HALF_FLOAT_OUTPUT", format == HIGH_RANGE)
        .draw(cx, &[(&target, background)])?;
    Ok(target)
}
