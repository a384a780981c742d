//! Projects each decal's normal map onto whatever lies in its box, and blends it into the normals.

use glam::{DMat4, DVec2, Vec2, Vec4, dvec3};

use super::prelude::*;
use crate::render::{
    Effect, Mode,
    fullscreen::Rectangle,
    resources::{maps::Form, shaders::Role, targets::FULL_PRECISION},
};

/// Decodes and blends into a target of vectors, and then encodes those into the normal target.
pub fn decals(cx: &mut Context, gbuffer: &GBuffer) -> Result<Rc<Image>> {
    let (mode, pass) = (&gbuffer.mode, Fullscreen::new("decals", "decals.frag"));
    if Effect::of_fault(mode.fault()) == Some(Effect::Decals) {
        // FAULT: one pass, straight into the normal target, with blending on.
        let pass = pass
            .codec(mode, Role::Writer)
            .blended(Blend::Alpha)
            .writing_only(mode.write_mask() & !vk::ColorComponentFlags::A);
        project(cx, pass, &gbuffer.depth, (&gbuffer.normal, Use::BlendedColor))?;
        return Ok(gbuffer.normal.clone());
    }
    let blended = cx.target("decal normals", FULL_PRECISION)?;
    project(cx, pass.gbuffer(gbuffer), &gbuffer.depth, (&blended, Use::ClearedColor))?;
    write(cx, mode, &blended)
        .writing_only(mode.write_mask())
        .draw(cx, &[(&gbuffer.normal, Use::BlendedColor)])?;
    Ok(blended)
}

/// The same for the true normals, which are vectors. `target` gets them or, with `encodes`, their unrounded codes.
pub fn decals_on_vectors(
    cx: &mut Context,
    normals: &Image,
    depth: &Image,
    target: &Image,
    encodes: bool,
) -> Result<()> {
    let (mode, blended) =
        (cx.settings.mode.without_fault(), cx.target("true decal normals", FULL_PRECISION)?);
    let pass = Fullscreen::new("true decals", "decals.frag")
        .codec(&mode, Role::Reader)
        .texture("BASE_NORMALS", normals);
    project(cx, pass, depth, (&blended, Use::ClearedColor))?;
    let written = if encodes { "WRITES_UNROUNDED" } else { "WRITES_VECTOR" };
    write(cx, &cx.settings.mode, &blended)
        .flag(written, true)
        .draw(cx, &[(target, Use::BlendedColor)])
}

fn project(cx: &mut Context, pass: Fullscreen, depth: &Image, target: (&Image, Use)) -> Result<()> {
    let scene = cx.renderer.scene().clone();
    let Some(decals) = &scene.decals else { return Ok(()) };
    let Some((map, sampler)) = cx.renderer.resident.map(&decals.map, Form::Data, cx.deadline)?
    else {
        return cx.commands.pass("decals", &[target], |_| Ok(()));
    };
    let to_view = cx.settings.camera.world_to_view();
    let rows = |box_to_world: &DMat4| {
        [0, 1, 2].map(|axis| (to_view * *box_to_world).inverse().row(axis).as_vec4())
    };
    let list =
        cx.list("decal boxes", &decals.boxes.iter().map(rows).collect::<Vec<[Vec4; 3]>>())?;
    pass.texture("DECALS", &*list)
        .sampled("DECAL_MAP", &map, &sampler)
        .texture("SCENE_DEPTH", depth)
        .in_rectangles(rectangles(cx))
        .draw(cx, &[target])
}

fn write<'a>(cx: &Context, mode: &Mode, blended: &'a Image) -> Fullscreen<'a> {
    let pass = Fullscreen::new("decal codes", "decals.frag").codec(mode, Role::Writer);
    pass.texture("BLENDED", blended).in_rectangles(rectangles(cx))
}

/// Round each decal's box. One that reaches behind the camera may be anywhere on screen.
fn rectangles(cx: &Context) -> Vec<Rectangle> {
    let of_box = |box_to_world: &DMat4| {
        let corner =
            |it: u8| dvec3((it & 1).into(), (it >> 1 & 1).into(), (it >> 2).into()) * 2.0 - 1.0;
        let corners = [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|it| cx.world_to_clip() * *box_to_world * corner(it).extend(1.0));
        let places = corners.map(|it| {
            (it.truncate().truncate() / it.w).clamp(DVec2::NEG_ONE, DVec2::ONE).as_vec2()
        });
        match corners.iter().filter(|it| it.w > 0.0).count() {
            0 => [Vec2::ONE; 2],
            8 => [
                places.into_iter().fold(Vec2::ONE, Vec2::min),
                places.into_iter().fold(Vec2::NEG_ONE, Vec2::max),
            ],
            _ => [Vec2::NEG_ONE, Vec2::ONE],
        }
    };
    cx.renderer.scene().decals.iter().flat_map(|it| &it.boxes).map(of_box).collect()
}
