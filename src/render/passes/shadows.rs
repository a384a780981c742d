//! Draws the scene's depth as the sun sees it, and then finds how much of the sun each pixel sees.

use glam::{DMat4, DVec3, dcamera::rh::view::look_to_mat4, dvec3};

use super::prelude::*;
use crate::{
    render::{
        aspect,
        resources::{shaders::Shader, targets::DEPTH},
        scene_pass::ScenePass,
        view::Attribute,
    },
    scene::{SceneBounds, bounds},
};

pub fn shadows(cx: &mut Context, gbuffer: &GBuffer) -> Result<Rc<Image>> {
    // The map's texels are square, and about twice as many as the frame has pixels.
    let (world_to_sun, low, high) = fitted_box(cx);
    let pixels = f64::from(cx.size().width) * f64::from(cx.size().height);
    let side = f64::from(((2.0 * pixels).sqrt() as u32).clamp(256, 4096).next_multiple_of(16));
    let texel_size = (high - low).truncate().max_element() / (side - 8.0);
    let extent = dvec3(side * texel_size, side * texel_size, high.z - low.z + 16.0 * texel_size);
    let world_to_unit = DMat4::from_translation(DVec3::splat(0.5))
        * DMat4::from_scale(extent.recip())
        * DMat4::from_translation(-low.midpoint(high))
        * world_to_sun;

    let map =
        cx.target_of_size("shadow map", DEPTH, Size { width: side as u32, height: side as u32 })?;
    let unit_to_clip =
        DMat4::from_translation(dvec3(-1.0, -1.0, 0.0)) * DMat4::from_scale(dvec3(2.0, 2.0, 1.0));
    let pass = ScenePass {
        label: "shadow map",
        mode: &Default::default(),
        attribute: Some(Attribute::Shadow),
        fragment: Shader::of("shadow_map.frag"),
        world_to_clip: unit_to_clip * world_to_unit,
    };
    pass.draw(cx, &[], &map)?;

    let view_to_map = DMat4::from_scale(dvec3(side, side, 1.0))
        * world_to_unit
        * cx.settings.camera.world_to_view().inverse();
    let texel = [texel_size, texel_size / extent.z, 0.0, 0.0].map(|it| it as f32);
    let uniform =
        cx.commands.transient(&[&view_to_map.as_mat4().to_cols_array()[..], &texel].concat())?;
    let mask = cx.target("shadow mask", vk::Format::R8_UNORM)?;
    Fullscreen::new("shadows", "shadows.frag")
        .gbuffer(gbuffer)
        .skipping_background(gbuffer)
        .texture("SHADOW_MAP", &*map)
        .uniform("SHADOW", uniform)
        .draw(cx, &[(&mask, Use::ClearedColor)])?;
    Ok(mask)
}

/// The sun's axes, and a box in them. Across the sun's rays it holds what the camera can see of the shadows.
/// Along them it holds the whole scene, since something out of view may cast a shadow into it.
fn fitted_box(cx: &Context) -> (DMat4, DVec3, DVec3) {
    let (camera, to_sun) = (&cx.settings.camera, cx.settings.to_light());
    let up = if to_sun.y.abs() < 0.99 { DVec3::Y } else { DVec3::X };
    let world_to_sun = look_to_mat4(camera.target, -to_sun, up);
    let SceneBounds { whole, casters } = cx.renderer.resident.bounds();
    let [corners, of_casters] = [whole, casters].map(|(low, high)| {
        [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|it| DVec3::select([it & 1 > 0, it & 2 > 0, it & 4 > 0].into(), high, low))
    });

    let world_to_view = camera.world_to_view();
    let (far, near) = bounds(corners.iter().map(|it| world_to_view.transform_point3(*it)));
    let edge = camera.half_height() * dvec3(aspect(cx.size()), 1.0, 0.0) - DVec3::Z;
    let edges =
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| edge * dvec3(x, y, 1.0));
    let frustum = [near.z, far.z].into_iter().flat_map(|z| edges.map(|it| it * (-z).max(0.0)));
    let view_to_sun = world_to_sun * world_to_view.inverse();
    let (seen_low, seen_high) = bounds(frustum.map(|it| view_to_sun.transform_point3(it)));
    let [(back, front), (low, high)] = [corners, of_casters]
        .map(|all| bounds(all.iter().map(|it| world_to_sun.transform_point3(*it))));
    let (low, high) = (low.max(seen_low).with_z(back.z), high.min(seen_high).with_z(front.z));
    (world_to_sun, low, high.max(low + camera.near()))
}
