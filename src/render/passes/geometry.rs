//! Draws the scene's triangles into the G-buffer.

use super::prelude::*;
use crate::render::{
    resources::shaders::{Role, Shader},
    scene_pass::ScenePass,
};

pub fn geometry(cx: &mut Context) -> Result<GBuffer> {
    let (gbuffer, settings) = (GBuffer::new(cx)?, cx.settings);
    let fragment = Shader::of("geometry.frag")
        .codec(&settings.mode, Role::Writer)
        .flag("EMISSION_TARGET", gbuffer.emission.is_some())
        .flag("CLAY", settings.clay)
        .flag("RED_BACK_FACES", settings.red_back_faces);
    let pass = ScenePass {
        label: "geometry",
        mode: &settings.mode,
        attribute: None,
        fragment,
        world_to_clip: cx.world_to_clip(),
    };
    pass.draw(cx, &gbuffer.colors(), &gbuffer.depth)?;
    Ok(gbuffer)
}
