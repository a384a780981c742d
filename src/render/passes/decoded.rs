//! Writes the normal that the lighting pass decodes, in full precision, for the readbacks.

use super::prelude::*;
use crate::render::resources::targets::FULL_PRECISION;

/// Alpha is how far the first of `lights`, from the decoded normal, is from the second, from the true one.
pub fn decoded(cx: &mut Context, gbuffer: &GBuffer, lights: [&Image; 2]) -> Result<Rc<Image>> {
    let target = cx.target("decoded normal", FULL_PRECISION)?;
    Fullscreen::new("decoded normal", "decoded.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("LIGHT", lights[0])
        .texture("TRUE_LIGHT", lights[1])
        .draw(cx, &[(&target, Use::ClearedColor)])?;
    Ok(target)
}
