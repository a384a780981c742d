//! Shows something that goes into the lit picture, in place of that picture.

use super::{attribute::attribute, prelude::*};

pub fn view(cx: &mut Context, gbuffer: &GBuffer, lit: &Image) -> Result<Rc<Image>> {
    let view = cx.settings.view;
    let drawn = view.attribute.map(|wanted| attribute(cx, wanted)).transpose()?;
    let target = cx.target("view", lit.format())?;
    Fullscreen::new("view", "view.frag")
        .gbuffer(gbuffer)
        .texture("LIT_PICTURE", lit)
        .texture("ATTRIBUTE", drawn.as_deref())
        .choice(view)
        .draw(cx, &[(&target, Use::ReplacedColor)])?;
    Ok(target)
}
