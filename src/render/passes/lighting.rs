//! Fetches each pixel's normal from the G-buffer, decodes it, and shades.

use super::prelude::*;
use crate::render::{BACKGROUND, frame::Output, resources::environment::environment_maps};

#[derive(Clone, Copy, Default)]
pub struct LightingInputs<'a> {
    /// In place of the decoded normals, to show what the encoding costs.
    pub true_normals: Option<&'a Image>,
}

pub fn lighting(
    cx: &mut Context,
    gbuffer: &GBuffer,
    inputs: LightingInputs,
    output: Output,
) -> Result<Rc<Image>> {
    let (settings, environment) = (cx.settings, environment_maps(cx)?);
    let (name, format, background) = match output {
        Output::Picture(format) => ("picture", format, Use::FilledColor(BACKGROUND)),
        Output::LinearLight(format) => ("light", format, Use::ClearedColor),
    };
    let suffix = if inputs.true_normals.is_some() { " with true normals" } else { "" };
    let target = cx.target(&format!("{name}{suffix}"), format)?;
    Fullscreen::new("lighting", "lighting.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .filtered("ENVIRONMENT", environment.as_deref())
        .texture("TRUE_NORMALS", inputs.true_normals)
        .choice(settings.shading)
        .flag("KEY_LIGHT", settings.environment.panorama.is_none())
        .flag("NO_BORDER", settings.environment.lacks_border)
        .flag("STRETCH", settings.stretch.factor != 1.0)
        .flag("LINEAR_OUTPUT", matches!(output, Output::LinearLight(_)))
        .draw(cx, &[(&target, background)])?;
    Ok(target)
}
