//! Projected decals, and a room that has the same one on every wall.

use std::{f64::consts::TAU, sync::Arc};

use glam::{DMat4, DVec2, DVec3, dvec2, dvec3, vec3};
use image::{Rgba, RgbaImage};

use super::{Map, Material, Mesh, Scene, Staging, Texture, Wrap, shapes};

pub const NAME: &str = "decals";

#[derive(Clone)]
pub struct Decals {
    /// A normal map, with the opacity in alpha.
    pub map: Map,
    /// Each takes the cube from -1 to 1 into the world. The map lies across x and y, and faces +z. They must not overlap.
    pub boxes: Vec<DMat4>,
}

impl Decals {
    /// Embossed rosettes, each with its centre, the normal of its surface, and its radius.
    pub fn rosettes(places: impl IntoIterator<Item = (DVec3, DVec3, f64)>) -> Self {
        let placed = |(centre, normal, radius): (DVec3, DVec3, f64)| {
            let [right, up] = across(normal).map(|it| (radius * it).extend(0.0));
            DMat4::from_cols(right, up, (0.03 * radius * normal).extend(0.0), centre.extend(1.0))
        };
        Self { map: rosette(), boxes: places.into_iter().map(placed).collect() }
    }
}

/// Right and up, on a surface that has this normal.
fn across(normal: DVec3) -> [DVec3; 2] {
    let right = DVec3::Y.cross(normal).normalize_or(DVec3::Z);
    [right, normal.cross(right)]
}

/// A boss, twelve petals and a rim. It is never opaque, so the wall's own normal always takes part.
fn rosette() -> Map {
    const SIDE: u32 = 256;
    let height = |at: DVec2| {
        let ridge = |middle: f64, width: f64| (-((at.length() - middle) / width).powi(2)).exp();
        let petals = 0.5 + 0.5 * (12.0 * at.to_angle().rem_euclid(TAU)).cos();
        0.11 * ridge(0.0, 0.17) + 0.05 * petals * ridge(0.48, 0.17) + 0.04 * ridge(0.82, 0.05)
    };
    let pixels = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let at = (dvec2(x.into(), y.into()) + 0.5) / f64::from(SIDE) * dvec2(2.0, -2.0)
            - dvec2(1.0, -1.0);
        let slope = |along: DVec2| (height(at + 1e-4 * along) - height(at - 1e-4 * along)) / 2e-4;
        let normal = dvec3(-slope(DVec2::X), -slope(DVec2::Y), 1.0).normalize();
        let opacity = 0.6 * ((0.98 - at.length()) / 0.06).clamp(0.0, 1.0);
        Rgba((0.5 * normal + 0.5).extend(opacity).to_array().map(|it| (255.0 * it).round() as u8))
    });
    Map::of(Arc::new(Texture::of("rosette", pixels)), Wrap::Clamp)
}

/// Six walls that face inwards. The one in front of the camera is a back face, and is not drawn.
pub fn scene() -> Scene {
    let (mut mesh, normals) =
        (Mesh::default(), DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]));
    for normal in normals.clone() {
        let [right, up] = across(normal);
        let at = |uv: DVec2| 0.98 * ((2.0 * uv.x - 1.0) * right + (2.0 * uv.y - 1.0) * up) - normal;
        mesh.append(shapes::sheet(1, 1, |uv| shapes::vertex(at(uv), normal)), 0);
    }
    let wall =
        Material { casts_shadows: false, ..Material::plain("plaster", vec3(0.8, 0.72, 0.6)) };
    let mut staging =
        Staging::new(dvec3(-1.9, 0.12, 0.0), dvec3(0.0, -0.05, 0.0), dvec3(-0.7, 0.7, -0.2));
    staging.camera.fov_deg = 80.0;
    let decals = Decals::rosettes(normals.map(|normal| (-normal, normal, 0.85)));
    Scene { decals: Some(decals), ..Scene::of_one(mesh, vec![wall], staging) }
}
