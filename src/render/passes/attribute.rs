//! Draws a property of the surface that the G-buffer does not hold, in full precision.

use super::{decals::decals_on_vectors, prelude::*};
use crate::render::{
    Effect, Mode,
    resources::{
        shaders::{Role, Shader},
        targets::{DEPTH, FULL_PRECISION},
    },
    scene_pass::ScenePass,
    view::Attribute,
};

pub fn attribute(cx: &mut Context, attribute: Attribute) -> Result<Rc<Image>> {
    let (target, depth) = drawn(cx, attribute)?;
    if cx.effects.has(Effect::Decals) {
        match attribute {
            Attribute::Reference | Attribute::Unencoded => {
                decals_on_vectors(cx, &target, &depth, &target, false)?
            }
            Attribute::Encoded => {
                let normals = drawn(cx, Attribute::Unencoded)?.0;
                decals_on_vectors(cx, &normals, &depth, &target, true)?;
            }
            _ => {}
        }
    }
    Ok(target)
}

/// With its depth, and with no decals.
fn drawn(cx: &mut Context, attribute: Attribute) -> Result<(Rc<Image>, Rc<Image>)> {
    let mode = if attribute == Attribute::Reference { &Mode::default() } else { &cx.settings.mode };
    let label = attribute.name();
    let (target, depth) =
        (cx.target(label, FULL_PRECISION)?, cx.target("debug view depth", DEPTH)?);
    let fragment = Shader::of("attribute.frag")
        .codec(mode, Role::Writer)
        .flag(&format!("ATTRIBUTE_{}", label.to_uppercase()), true);
    let pass = ScenePass {
        label,
        mode,
        attribute: Some(attribute),
        fragment,
        world_to_clip: cx.world_to_clip(),
    };
    pass.draw(cx, &[&target], &depth)?;
    Ok((target, depth))
}
