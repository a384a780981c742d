//! Draws the lamps themselves over the light, each in a small rectangle.

use glam::dvec3;

use super::{lights::lamps, prelude::*};
use crate::render::Effect;

/// How far the glow reaches, in radii of the bulb.
const HALO: f64 = 7.0;

pub fn bulbs(cx: &mut Context, gbuffer: &GBuffer, light: &Image) -> Result<()> {
    if !cx.effects.has(Effect::Lights) {
        return Ok(());
    }
    let to_view = cx.settings.camera.world_to_view();
    let view_to_clip = cx.world_to_clip() * to_view.inverse();
    let (mut rows, mut rectangles) = (Vec::new(), Vec::new());
    for lamp in lamps(cx).iter().filter(|lamp| lamp.bulb_radius > 0.0) {
        let (centre, reach) = (to_view.transform_point3(lamp.position), HALO * lamp.bulb_radius);
        // One that is behind the camera goes off screen, so that the list keeps its length. One that
        // comes very near fades, or it would fill the screen.
        let fade = (-centre.z / (4.0 * reach) - 1.0).clamp(0.0, 1.0) as f32;
        let corner =
            |side: f64| view_to_clip.project_point3(centre + reach * dvec3(side, -side, 0.0));
        rectangles.push(
            [-1.0, 1.0].map(|it| {
                if fade > 0.0 { corner(it).truncate().as_vec2() } else { glam::Vec2::ONE }
            }),
        );
        let color = fade * lamp.intensity / lamp.intensity.max_element();
        rows.push([centre.extend(lamp.bulb_radius).as_vec4(), color.extend(0.0)]);
    }
    if rows.is_empty() {
        return Ok(());
    }
    let list = cx.list("bulbs", &rows)?;
    Fullscreen::new("bulbs", "bulbs.frag")
        .texture("DEPTH", &*gbuffer.depth)
        .texture("BULBS", &*list)
        .define("HALO", format!("{HALO:?}"))
        .in_rectangles(rectangles)
        .blended(Blend::Premultiplied)
        .draw(cx, &[(light, Use::BlendedColor)])
}
