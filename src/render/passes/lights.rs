//! Finds the lamps that reach each tile of the screen, and shades each pixel with only those.

use anyhow::ensure;
use glam::{DMat4, Vec4};

use super::prelude::*;
use crate::{
    io::limits,
    render::resources::targets::{FULL_PRECISION, HIGH_RANGE},
    scene::Lamp,
};

/// A tile's side, in pixels.
const TILE: u32 = 16;

/// The scene's lamps, where they are in this frame.
pub fn lamps(cx: &Context) -> Vec<Lamp> {
    let lights = cx.renderer.scene().lights.iter();
    lights
        .flat_map(|it| it.lamps.in_frame(cx.settings.lamp_count, cx.settings.frame_number))
        .collect()
}

pub fn lights(cx: &mut Context, gbuffer: &GBuffer) -> Result<Rc<Image>> {
    let (lamps, light) = (lamps(cx), cx.target("lamp light", HIGH_RANGE)?);
    let (name, count, limit) = (&cx.renderer.scene().name, lamps.len(), limits::LAMPS);
    ensure!(
        count <= limit,
        "{name}: it has {count} lights besides its sun, past the limit of {limit}"
    );
    if lamps.is_empty() {
        cx.commands.pass("lights", &[(&light, Use::ClearedColor)], |_| Ok(()))?;
        return Ok(light);
    }
    let to_view = cx.settings.camera.world_to_view();
    let list = cx.list("lamps", &Vec::from_iter(lamps.iter().map(|it| row(it, &to_view))))?;
    let step = |label| Fullscreen::new(label, "lights.frag").define("TILE", TILE);

    let tiles =
        Size { width: cx.size().width.div_ceil(TILE), height: cx.size().height.div_ceil(TILE) };
    let low = cx.target_of_size("tile bounds, low", FULL_PRECISION, tiles)?;
    let high = cx.target_of_size("tile bounds, high", FULL_PRECISION, tiles)?;
    step("tile bounds")
        .flag("TILE_BOUNDS", true)
        .texture("DEPTH", &*gbuffer.depth)
        .draw(cx, &[(&low, Use::ReplacedColor), (&high, Use::ReplacedColor)])?;

    // As `block_size` in the shader has it.
    let texels = (count as u32).div_ceil(128);
    let blocks =
        Size { width: tiles.width * texels.min(8), height: tiles.height * texels.div_ceil(8) };
    let bits = cx.target_of_size("lamps of each tile", vk::Format::R32G32B32A32_UINT, blocks)?;
    step("light culling")
        .texture("LAMPS", &*list)
        .texture("TILE_LOW", &*low)
        .texture("TILE_HIGH", &*high)
        .draw(cx, &[(&bits, Use::ReplacedColor)])?;

    step("lights")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("LAMPS", &*list)
        .texture("TILE_BITS", &*bits)
        .flag("SPOTS", lamps.iter().any(|lamp| lamp.cone.is_some()))
        .draw(cx, &[(&light, Use::ClearedColor)])?;
    Ok(light)
}

fn row(lamp: &Lamp, to_view: &DMat4) -> [Vec4; 3] {
    let cone = lamp.cone.map_or(Vec4::W, |cone| {
        let (scale, bias) = cone.scale_and_bias();
        (scale * to_view.transform_vector3(cone.axis)).extend(bias).as_vec4()
    });
    let sphere = to_view.transform_point3(lamp.position).extend(lamp.range).as_vec4();
    [sphere, lamp.intensity.extend(lamp.range.powi(-2) as f32), cone]
}
