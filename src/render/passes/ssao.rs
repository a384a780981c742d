//! Finds how much of its surroundings each surface can see, at half resolution, and blurs the result.

use super::prelude::*;

/// How far it looks for things that hide a surface, as a share of the scene's diagonal.
const RADIUS: f64 = 0.06;

pub fn ssao(cx: &mut Context, gbuffer: &GBuffer) -> Result<Rc<Image>> {
    let half = Size { width: cx.size().width.div_ceil(2), height: cx.size().height.div_ceil(2) };
    let mut target = |name| cx.target_of_size(name, vk::Format::R32G32_SFLOAT, half);
    let [noisy, blurred_across, blurred] = [
        target("ambient occlusion, noisy")?,
        target("ambient occlusion, blurred across")?,
        target("ambient occlusion")?,
    ];
    let (low, high) = cx.renderer.resident.bounds().whole;
    let radius = cx.commands.transient(&[(RADIUS * low.distance(high)) as f32, 0.0, 0.0, 0.0])?;
    Fullscreen::new("ssao", "ssao.frag")
        .gbuffer(gbuffer)
        .uniform("SSAO", radius)
        .draw(cx, &[(&noisy, Use::ClearedColor)])?;
    for (from, to, along) in
        [(&noisy, &blurred_across, "ivec2(1, 0)"), (&blurred_across, &blurred, "ivec2(0, 1)")]
    {
        Fullscreen::new("ssao blur", "ssao.frag")
            .texture("NOISY_OCCLUSION", &**from)
            .define("ALONG", along)
            .draw(cx, &[(to, Use::ReplacedColor)])?;
    }
    Ok(blurred)
}
