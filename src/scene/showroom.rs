//! The first screen: a slab of clay and a glossy bonnet.
//!
//! A fault shows where one code covers many pixels, so both are nearly flat in the middle. Both
//! straddle z = 0, so that each side of a compare, and each half of the fold, has some of both.

use std::{
    f64::consts::{PI, TAU},
    sync::Arc,
};

use glam::{DQuat, DVec2, DVec3, Vec3, dvec2, dvec3, vec3};

use super::{Map, Material, Mesh, Scene, Staging, Stretch, Texture, Wrap, shapes};

pub const NAME: &str = "showroom";

/// Half of the floor's side, and of the part of it that has shadows.
const FLOOR: f64 = 60.0;
const SHADOWED: f64 = 4.0;

pub fn scene() -> Scene {
    // Its face looks along -X, so the fold's seam at y = 0 runs across it.
    let upright = DQuat::from_rotation_z(PI / 2.0 - 0.02);
    let clay = pillow(
        dvec3(0.86, 0.11, 1.8),
        |at| -0.018 * at.x * at.x - 0.075 * at.y * at.y,
        |at| upright * at + dvec3(0.75, 0.92, 0.0),
    );
    // A raised middle between two soft creases, which close in towards the nose.
    let creases = |at: DVec2| {
        0.035 * (-(at.y / (0.5 + 0.16 * at.x)).powi(4)).exp()
            - 0.055 * at.x * at.x
            - 0.1 * at.y * at.y
    };
    let nose_down = DQuat::from_rotation_z(0.2);
    let bonnet =
        pillow(dvec3(0.92, 0.08, 1.6), creases, |at| nose_down * at + dvec3(-0.65, 0.28, 0.0));
    let mut floor = shapes::sheet(1, 1, |uv| {
        shapes::vertex(FLOOR * dvec3(2.0 * uv.x - 1.0, 0.0, 1.0 - 2.0 * uv.y), DVec3::Y)
    });
    floor.uvs.iter_mut().for_each(|uv| *uv = (*uv - 0.5) * (FLOOR / SHADOWED) as f32 + 0.5);

    let mut mesh = Mesh::default();
    [clay, bonnet, floor]
        .into_iter()
        .enumerate()
        .for_each(|(material, shape)| mesh.append(shape, material));
    let shadows = Map::of(Arc::new(shadows()), Wrap::Clamp);
    let materials = vec![
        Material { roughness: 1.0, ..Material::plain("clay", Vec3::splat(0.6)) },
        Material { roughness: 0.0, ..Material::plain("paint", vec3(0.004, 0.07, 0.24)) },
        Material {
            roughness: 1.0,
            color_map: Some(shadows),
            ..Material::plain("floor", Vec3::splat(0.19))
        },
    ];
    let mut staging =
        Staging::new(dvec3(-6.3, 3.15, -0.5), dvec3(0.0, 0.52, 0.0), dvec3(-0.26, 0.42, -0.87));
    staging.camera.fov_deg = 26.0;
    Scene::of_one(
        mesh,
        materials,
        Staging { stretch: Stretch { factor: 10.0, pivot: 0.245 }, is_studio: true, ..staging },
    )
}

/// A slab with rounded corners and edges. `relief` bends it, over -1 to 1 in x and z.
fn pillow(half_size: DVec3, relief: impl Fn(DVec2) -> f64, place: impl Fn(DVec3) -> DVec3) -> Mesh {
    let point = |uv: DVec2| {
        let ((sin, cos), (reach, height)) = ((TAU * uv.x).sin_cos(), (PI * uv.y).sin_cos());
        // The outline is x^4 + z^4 = 1. Rings ease from that to circles, so the middle has no crease.
        let outline = (sin.powi(4) + cos.powi(4)).powf(-0.25);
        let at = dvec2(sin, cos) * reach * (1.0 + (outline - 1.0) * reach.powi(4));
        place(dvec3(
            at.x * half_size.x,
            relief(at) - height.signum() * (1.0 - reach.powi(24)).sqrt() * half_size.y,
            at.y * half_size.z,
        ))
    };
    shapes::sheet(128, 80, |uv| {
        let uv = uv.with_y(uv.y.clamp(1e-4, 1.0 - 1e-4));
        let slope = |step: DVec2| point(uv + 1e-5 * step) - point(uv - 1e-5 * step);
        shapes::vertex(point(uv), slope(DVec2::X).cross(slope(DVec2::Y)))
    })
}

/// The renderer casts no shadows, so the floor's colour holds soft ones.
fn shadows() -> Texture {
    // RenderDoc 1.24 trips the validation layer on a mip chain that is not a multiple of 64 bytes.
    const SIDE: u32 = 240;
    let texel = |x: u32, y: u32| {
        let at = SHADOWED * (2.0 * dvec2(x.into(), y.into()) / f64::from(SIDE - 1) - 1.0);
        let under = |middle: f64, half_size: DVec2| {
            let reach =
                ((at - dvec2(middle, 0.0)).abs() - half_size + 0.5).max(DVec2::ZERO).length();
            1.0 - 0.55 * (-(reach / 0.62).powi(3)).exp()
        };
        image::Luma(
            [(255.0 * under(-0.65, dvec2(0.9, 1.55)) * under(0.85, dvec2(0.5, 1.65))) as u8],
        )
    };
    Texture::of("shadows", image::GrayImage::from_fn(SIDE, SIDE, texel))
}
