//! A vaulted hall at sunset: a polished floor, brick walls, brass, and drifting lamps.
//!
//! It runs along X, and the sun comes through the windows on the -Z side. Lengths are in metres.

mod building;
mod lamps;
mod ornaments;
mod textures;

use glam::{DVec3, Vec3, dvec3, vec3};

use super::{Instance, Lamps, Lights, Material, Mesh, Room, Scene, Staging, Sun, decals::Decals};

pub const NAME: &str = "hall";
/// How many lamps it has, unless the user asks for another number.
pub const LAMPS: usize = 256;

const HALF_LENGTH: f64 = 14.0;
const HALF_WIDTH: f64 = 6.2;
/// How far each row of columns is from the middle.
const ARCADE: f64 = 3.3;
const BAY: f64 = 4.0;

/// The materials, in the order of [`materials`].
#[derive(Clone, Copy)]
enum Finish {
    LightMarble,
    DarkMarble,
    Brick,
    Stone,
    Plaster,
    Brass,
    Copper,
    Steel,
    Sky,
}

fn materials() -> Vec<Material> {
    let plain = |name, color, roughness| Material { roughness, ..Material::plain(name, color) };
    let metal =
        |name, color, roughness| Material { metallic: 1.0, ..plain(name, color, roughness) };
    let (veins, [brick_color, brick_normals]) = (textures::marble(), textures::brick());
    let marble =
        |name, color| Material { color_map: Some(veins.clone()), ..plain(name, color, 0.07) };
    vec![
        marble("light marble", vec3(0.36, 0.33, 0.29)),
        marble("dark marble", vec3(0.03, 0.04, 0.045)),
        Material {
            color_map: Some(brick_color),
            normal_map: Some(brick_normals),
            ..plain("brick", Vec3::ONE, 0.65)
        },
        Material { color_map: Some(veins.clone()), ..plain("stone", vec3(0.74, 0.68, 0.58), 0.5) },
        plain("plaster", vec3(0.14, 0.24, 0.4), 0.9),
        metal("brass", vec3(0.95, 0.68, 0.28), 0.16),
        metal("copper", vec3(0.95, 0.55, 0.4), 0.2),
        metal("steel", vec3(0.85, 0.87, 0.9), 0.04),
        Material {
            emissive: vec3(1.5, 1.9, 2.6),
            casts_shadows: false,
            ..plain("sky", Vec3::ZERO, 1.0)
        },
    ]
}

/// Gathers shapes into one mesh, with one run of triangles for each material.
#[derive(Default)]
struct Builder(Vec<(Finish, Mesh)>);

impl Builder {
    fn add(&mut self, finish: Finish, shape: Mesh) {
        self.0.push((finish, shape));
    }

    fn mesh(mut self) -> Mesh {
        let mut mesh = Mesh::default();
        self.0.sort_by_key(|(finish, _)| *finish as usize);
        self.0.into_iter().for_each(|(finish, shape)| mesh.append(shape, finish as usize));
        mesh.submeshes.dedup_by(|next, run| {
            let continues = next.material == run.material;
            run.triangles.end = if continues { next.triangles.end } else { run.triangles.end };
            continues
        });
        mesh
    }
}

pub fn scene() -> Scene {
    let (mut building, mut ornaments) = (Builder::default(), Builder::default());
    building::build(&mut building);
    ornaments::build(&mut ornaments);
    let to_sun = dvec3(-0.22, 0.36, -1.0).normalize();
    let mut staging = Staging::new(dvec3(-9.6, 1.35, -1.25), dvec3(-1.0, 2.0, 0.9), to_sun);
    (staging.camera.fov_deg, staging.room) = (58.0, Some(Room::Hall));
    let mut scene = Scene::of_one(ornaments.mesh(), materials(), staging);
    scene.meshes.push(building.mesh());
    scene.instances.push(Instance::of(1, glam::DMat4::IDENTITY));
    // Between the windows, and on the floor in front of the armillary sphere.
    let on_walls = (-3..3).flat_map(|bay| {
        [-1.0, 1.0].map(|side| {
            (dvec3((f64::from(bay) + 0.5) * BAY, 3.4, side * HALF_WIDTH), -side * DVec3::Z, 0.75)
        })
    });
    scene.decals =
        Some(Decals::rosettes(on_walls.chain([(dvec3(-5.6, 0.0, 0.9), DVec3::Y, 0.55)])));
    scene.lights = Some(Lights {
        sun: Some(Sun { to_light: to_sun, illuminance: vec3(5.0, 3.6, 2.2) }),
        ambient: vec3(0.15, 0.165, 0.21),
        lamps: Lamps::Moving(lamps::in_frame),
    });
    scene
}

/// Roughly what is seen from the middle of the hall, for reflections that leave the screen: a dark vault
/// and floor, warm walls, and a row of windows on each side. The ambient light dims it.
pub(super) fn light_from(direction: Vec3) -> Vec3 {
    let on_wall =
        direction.as_dvec3() * HALF_WIDTH / f64::from(direction.z.abs()).max(1e-3) + 1.5 * DVec3::Y;
    let is_window = on_wall.x.abs() < HALF_LENGTH
        && ((on_wall.x / BAY).round() * BAY - on_wall.x).abs() < 0.8
        && (2.2..5.2).contains(&on_wall.y);
    let walls = (-(3.0 * (direction.y - 0.15)).powi(2)).exp();
    if is_window { vec3(3.5, 3.2, 2.8) } else { vec3(0.5, 0.5, 0.5) + walls * vec3(2.2, 1.2, 0.5) }
}
