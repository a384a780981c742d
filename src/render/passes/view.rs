//! Shows something that goes into the lit picture, in place of that picture.

use super::{attribute::attribute, prelude::*};
use crate::render::resources::targets::HIGH_RANGE;

pub fn view(cx: &mut Context, gbuffer: &GBuffer, lit: &Image) -> Result<Rc<Image>> {
    let view = cx.settings.view;
    let drawn = view.attribute.map(|wanted| attribute(cx, wanted)).transpose()?;
    let result = cx.viewed.take();
    let target = cx.target("view", lit.format())?;
    Fullscreen::new("view", "view.frag")
        .gbuffer(gbuffer)
        .texture("LIT_PICTURE", lit)
        .texture("ATTRIBUTE", drawn.as_deref())
        .texture("EFFECT_RESULT", result.as_deref())
        .define("IS_LIGHT", result.as_ref().is_some_and(|it| it.format() == HIGH_RANGE))
        .choice(cx.settings.shading)
        .choice(view)
        .draw(cx, &[(&target, Use::ReplacedColor)])?;
    Ok(target)
}
