//! Averages this frame's light with that of the frames before it. `History` decides how.

use anyhow::Context as _;

use super::prelude::*;
use crate::render::{aspect, resources::targets::HIGH_RANGE};

pub fn taa(cx: &mut Context, gbuffer: &GBuffer, light: &Image) -> Result<Rc<Image>> {
    let (size, camera) = (cx.size(), &cx.settings.camera);
    let history = cx.history.as_mut().context("TAA has no history")?;
    let new = |name| {
        let name = format!("{}TAA history {name}", cx.prefix);
        Image::target(&cx.renderer.gpu, &name, HIGH_RANGE, size).map(Rc::new)
    };
    let is_first = history.targets.is_none();
    let [last, average] = match history.targets.take() {
        Some(targets) => targets,
        None => [new("A")?, new("B")?],
    };
    history.targets = Some([average.clone(), last.clone()]);

    let before = history.moved_from.unwrap_or(*camera);
    let view_to_last_clip = before.view_to_clip(aspect(size))
        * before.world_to_view()
        * camera.world_to_view().inverse();
    let rest = history.sample.jitter().as_vec2().extend(history.share).extend(0.0).to_array();
    let blend = cx
        .commands
        .transient(&[&view_to_last_clip.as_mat4().to_cols_array()[..], &rest].concat())?;
    Fullscreen::new("taa", "taa.frag")
        .texture("LIGHT", light)
        .uniform("BLEND", blend)
        .filtered("HISTORY", (!is_first).then_some(&*last))
        .texture("DEPTH", history.moved_from.map(|_| &*gbuffer.depth))
        .draw(cx, &[(&average, Use::ReplacedColor)])?;
    Ok(average)
}
